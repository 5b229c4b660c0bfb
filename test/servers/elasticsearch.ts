import { join } from 'node:path';
import { ANALYZERS } from '../../src/targets/elasticsearch/languages.js';
import { request } from '../support/search.js';
import { cached, mavenDependency } from './cache.js';
import { fetchOpenSearch } from './opensearch.js';
import { run, type Server } from './process.js';
import { startSearchNode } from './search-node.js';

const VERSION = '8.19.21';

/**
 * Starts Elastic's distribution for integration tests: the real server and its HTTP transport, without the modules
 * for language analyzers, scripts and reindexing, which Elastic does not publish to Maven.
 */
export async function startElasticsearch8(): Promise<Server> {
  const [entry, { javaHome }] = await Promise.all([
    cached(`elasticsearch-${VERSION}`, async (folder) => {
      const artifact = `org.elasticsearch.distribution.integ-test-zip:elasticsearch:${VERSION}:zip`;
      await mavenDependency('unpack', { artifact, outputDirectory: folder }, folder);
      // The archive keeps its configuration from other users, and under root the server is one.
      await run('chmod', ['-R', 'a+rX', `elasticsearch-${VERSION}`], folder);
    }),
    fetchOpenSearch(),
  ]);
  const server = await startSearchNode({
    product: 'elasticsearch',
    variablePrefix: 'ES',
    home: join(entry, `elasticsearch-${VERSION}`),
    javaHome,
    settings: { 'xpack.security.enabled': false },
  });
  // Gives the names of the missing analyzers to `standard`, and that of a missing filter to one that does nothing.
  const analyzer = Object.fromEntries([...ANALYZERS.values()].map((name) => [name, { type: 'standard' }]));
  const filter = { asciifolding: { type: 'stop', stopwords: '_none_' } };
  const template = { index_patterns: ['*'], settings: { analysis: { analyzer, filter } } };
  await request(server.url, 'PUT', '/_template/analyzers', template);
  return server;
}

export async function startElasticsearch9(): Promise<Server> {
  throw new Error('there is no distribution of Elasticsearch 9 to fetch: set TEST_ELASTICSEARCH9_URL');
}
