import type { Parts } from '../assembly.js';
import type { StoreConfig } from '../config/schema.js';
import type { Site } from '../config/site.js';
import { OrchestratorError } from '../errors.js';
import { EmbeddedEndpoint } from '../sparql/embedded-endpoint.js';
import { HttpEndpoint } from '../sparql/http-endpoint.js';
import type { EndpointStore } from '../sparql/store.js';

export interface Server {
  name: string;
  address: string;
  code: 'store_unavailable' | 'target_unavailable' | 'queue_unavailable';
  site: Site;
  options: Pick<StoreConfig, 'url'>;
  store?: EndpointStore;
  /** Asks once, ahead of the requests that wait for their turn. Throws if the server cannot be used. */
  probe(): Promise<void>;
}

/** The stores in use, the queue, and then the search server if there is one. */
export function serversOf({ stores, server, link, loaded }: Parts): Server[] {
  const all = stores.inUse().flatMap(({ store, ...rest }): Server | Server[] => {
    const { endpoint } = store;
    if (!(endpoint instanceof HttpEndpoint || endpoint instanceof EmbeddedEndpoint)) return [];
    return { ...rest, store, address: endpoint.label, code: 'store_unavailable', probe: () => endpoint.probe() };
  });
  if (link) {
    const probe = async (): Promise<void> => void (await link.probe());
    const own = { site: loaded.site.at('queue'), options: loaded.config.queue ?? {} };
    all.push({ name: 'queue', address: link.label, code: 'queue_unavailable', ...own, probe });
  }
  if (server) {
    all.push({
      name: 'elasticsearch',
      address: server.label,
      code: 'target_unavailable',
      site: loaded.site.at('elasticsearch'),
      options: loaded.config.elasticsearch ?? {},
      probe: () => server.probe(),
    });
  }
  return all;
}

export function silenceOf({ address, code }: Pick<Server, 'address' | 'code'>, waitedMs: number): OrchestratorError {
  const remedy = 'Check its host and port, that it is not overloaded, and that no firewall is in between.';
  return new OrchestratorError(code, `${address} did not answer within ${waitedMs / 1000} s.`, remedy);
}
