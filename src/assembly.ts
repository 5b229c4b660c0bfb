import { resolve } from 'node:path';
import type { Client } from '@elastic/elasticsearch';
import type { CreateOptions, EntityInfo } from './api.js';
import { compileFeeds } from './changes/feeds/compile.js';
import type { Feed } from './changes/feeds/feed.js';
import { followingOf } from './changes/following.js';
import { resolveConnection } from './config/connection.js';
import { type LoadedConfig, readConfig } from './config/load.js';
import { resolveQueue } from './config/queue-connection.js';
import type { IndexSchema } from './documents/schema.js';
import type { SearchServer } from './elasticsearch/client.js';
import type { OrchestratorError } from './errors.js';
import { attempt } from './faults.js';
import { type Compilation, compileAll } from './pipeline/compile.js';
import type { Entity } from './pipeline/entity.js';
import { Stores } from './pipeline/stores.js';
import type { Link } from './queue/link.js';
import { sharedPace } from './queue/pace.js';
import { choicesOf } from './search/choices.js';
import type { Target } from './targets/target.js';

/** What a configuration compiles to. Beside a fault it lacks something, and serves only to look for more. */
export interface Parts extends Omit<Compilation, 'faults'> {
  loaded: LoadedConfig;
  stores: Stores;
  /** The embedded one also stands in for a search server whose options have a fault. */
  target: Target;
  server?: SearchServer;
  link?: Link;
  loadFeeds(): Promise<Feed[]>;
  close(): Promise<void>;
}

export interface Assembly {
  /** Missing if the configuration cannot be read at all. */
  parts?: Parts;
  faults: OrchestratorError[];
}

/** Reads and compiles all that is sound in a configuration, and collects the faults of the rest. */
export async function assemble(config: string | object, options: CreateOptions): Promise<Assembly> {
  const { loaded: read, faults } = readConfig(config);
  if (!read) return { faults };
  const before = faults.length;
  const server = await attempt(() => openServer(read, options.elasticsearch as Client | undefined), faults);
  const serverFault = faults[before];
  const loaded = serverFault ? { ...read, site: read.site.lacking(['elasticsearch'], serverFault) } : read;
  const target = await openTarget(loaded, server);
  const link = await attempt(() => openQueue(loaded, server !== undefined || serverFault !== undefined), faults);
  const stores = new Stores(loaded, options.store, link && sharedPace(link));
  const close = async (): Promise<void> => {
    link?.close();
    await Promise.all([stores.close(), target.close()]);
  };
  try {
    const { plans, compilers, ...compiled } = await compileAll(target, {
      loaded,
      store: (name, site, graphs) => stores.get(name, site, graphs),
      search: server && { server, pathPrefix: loaded.config.elasticsearch?.proxy_path ?? '' },
      functions: options.facets ?? {},
    });
    faults.push(...compiled.faults);
    const feeds = await attempt(() => {
      for (const { files } of compilers) files.site.at('schedule').requireSound();
      loaded.site.at('changes').requireSound();
      return compileFeeds(loaded, stores, plans);
    }, faults);
    if (!options.lazy) await attempt(() => stores.refresh(), faults);
    const loadFeeds = feeds ?? (async () => []);
    return { parts: { loaded, stores, target, server, link, plans, compilers, loadFeeds, close }, faults };
  } catch (error) {
    await close();
    throw error;
  }
}

/** An index that does not compile has no schema. */
export function entityInfo(
  { name, batching, dependencies }: Entity,
  index: string,
  schema: IndexSchema | undefined,
): EntityInfo {
  const choices = schema ? choicesOf(schema) : { languages: [], facets: [], sorts: [] };
  return { name, index, queries: batching, following: dependencies.queries.map(followingOf), ...choices };
}

/** The client is loaded only if the configuration needs it. */
async function openServer({ config, resources, site }: LoadedConfig, own?: Client): Promise<SearchServer | undefined> {
  const here = site.at('elasticsearch');
  if (!own) here.requireSound();
  const connection = !own && config.elasticsearch && resolveConnection(config.elasticsearch, resources, here);
  if (!own && !connection) return undefined;
  const { createClient, SearchServer } = await import('./elasticsearch/client.js');
  return connection
    ? new SearchServer(createClient(connection), { label: connection.label, owned: true })
    : new SearchServer(own as Client, { label: 'of the host', owned: false });
}

async function openQueue({ config, resources, site }: LoadedConfig, hasServer: boolean): Promise<Link | undefined> {
  const here = site.at('queue');
  here.requireSound();
  const connection = config.queue && resolveQueue(config.queue, resources, here);
  if (!connection) return undefined;
  if (!hasServer)
    throw here.error('the embedded index cannot be shared.', 'Add `elasticsearch`, or leave out `queue`.');
  return (await import('./queue/link.js')).openLink(connection, here);
}

async function openTarget({ config }: LoadedConfig, server: SearchServer | undefined): Promise<Target> {
  if (server) return new (await import('./targets/elasticsearch/target.js')).ElasticsearchTarget(server);
  return new (await import('./targets/embedded/target.js')).EmbeddedTarget(resolve(config.state_dir));
}
