import { join } from 'node:path';
import { Client } from '@elastic/elasticsearch';
import ParsingClient from 'sparql-http-client/ParsingClient.js';
import { expect, it } from 'vitest';
import { IndexOrchestrator } from '../../src/index.js';
import { replaceData } from '../servers/load.js';
import { describeWith } from '../servers/suites.js';
import { EX, projectFiles } from '../support/project.js';

describeWith(['fuseki', 'elasticsearch8'], "the host's own clients", (urls) => {
  it('are used and left open', async () => {
    await replaceData(
      'fuseki',
      urls.fuseki,
      `<${EX}a> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <${EX}Thing> .`,
    );
    const plainJson = { accept: 'application/json' };
    const elasticsearch = new Client({ node: urls.elasticsearch8, headers: plainJson });
    const logged: string[] = [];
    const { folder } = projectFiles();
    const orchestrator = await IndexOrchestrator.create(
      {
        state_dir: join(folder, 'state'),
        indexing: { orchestrator: { list: [{ name: 'thing', index: 'hosted', shacl: join(folder, 'shapes.ttl') }] } },
      },
      {
        store: new ParsingClient({ endpointUrl: urls.fuseki }),
        elasticsearch,
        logger: { info: (_, message) => logged.push(message), warn: () => {} },
      },
    );
    expect(await orchestrator.indexAll(true)).toMatchObject({ status: 'succeeded', counts: { written: 1 } });
    expect(await orchestrator.status()).toMatchObject({
      ready: true,
      servers: [{ name: 'sparql' }, { name: 'elasticsearch' }],
      entities: [{ health: 'ok', documents: 1 }],
      indices: [{ generations: { live: expect.stringContaining('hosted') } }],
    });
    await orchestrator.close();
    await expect(orchestrator.search()).rejects.toMatchObject({ code: 'closed' });
    expect(logged).toEqual(['index-all started', 'index-all succeeded']);
    expect(await elasticsearch.transport.request({ method: 'GET', path: '/hosted/_count' })).toMatchObject({
      count: 1,
    });
    await elasticsearch.close();
  });
});
