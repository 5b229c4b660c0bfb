import { startElasticsearch8, startElasticsearch9 } from './elasticsearch.js';
import { startFuseki } from './fuseki.js';
import { startKafka } from './kafka.js';
import { startOpenSearch } from './opensearch.js';
import { startOxigraph } from './oxigraph.js';
import type { Server } from './process.js';
import { startValkey } from './valkey.js';
import { startVirtuoso } from './virtuoso.js';

export type { Server };

const STARTERS = {
  opensearch: startOpenSearch,
  elasticsearch8: startElasticsearch8,
  elasticsearch9: startElasticsearch9,
  fuseki: startFuseki,
  virtuoso: startVirtuoso,
  oxigraph: startOxigraph,
  kafka: startKafka,
  valkey: startValkey,
};

export type ServerName = keyof typeof STARTERS;

/** The servers of the live suites. Oxigraph is for the benchmark alone. */
export const serverNames = (Object.keys(STARTERS) as ServerName[]).filter((name) => name !== 'oxigraph');

export const stores = ['fuseki', 'virtuoso'] as const;
export type StoreName = (typeof stores)[number] | 'oxigraph';

/** The search servers that a suite should cover. Elasticsearch 9 cannot be fetched, so it joins only by its URL. */
export const searchServers: readonly Exclude<ServerName, StoreName | 'kafka' | 'valkey'>[] = [
  'opensearch',
  'elasticsearch8',
  ...(suppliedUrl('elasticsearch9') ? (['elasticsearch9'] as const) : []),
];

export function urlVariable(name: ServerName): string {
  return `TEST_${name.toUpperCase()}_URL`;
}

export function pidVariable(name: ServerName): string {
  return `TEST_${name.toUpperCase()}_PID`;
}

function suppliedUrl(name: ServerName): string | undefined {
  return process.env[urlVariable(name)]?.replace(/\/+$/, '');
}

export function parseServerName(name: string): ServerName {
  if (Object.hasOwn(STARTERS, name)) return name as ServerName;
  throw new Error(`Unknown server "${name}": choose from ${Object.keys(STARTERS).join(', ')}`);
}

/** Fetches a server if the cache lacks it and starts it empty, unless the environment has a URL for it. */
export async function startServer(name: ServerName): Promise<Server> {
  const url = suppliedUrl(parseServerName(name));
  if (!url) return STARTERS[name]();
  return { url, pid: Number(process.env[pidVariable(name)]) || undefined, stop: async () => {} };
}
