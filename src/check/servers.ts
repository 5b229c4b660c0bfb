import type { CheckedServer } from '../api.js';
import type { Parts } from '../assembly.js';
import type { StoreConfig } from '../config/schema.js';
import type { Site } from '../config/site.js';
import { OrchestratorError } from '../errors.js';
import { attempt } from '../faults.js';
import { EmbeddedEndpoint } from '../sparql/embedded-endpoint.js';
import { HttpEndpoint } from '../sparql/http-endpoint.js';
import type { Store } from '../sparql/store.js';
import type { Findings } from './findings.js';

/** Far less than a read time-out, which has to allow for heavy queries. */
const PROBE_MS = 10_000;
const SECRETS = ['password', 'password_file', 'token', 'token_file', 'api_key', 'api_key_file'];

export interface Reach {
  servers: CheckedServer[];
  /** The stores that may be asked. */
  stores: Set<Store>;
  /** Whether the indices may be read. */
  hasTarget: boolean;
}

interface Server {
  name: string;
  address: string;
  code: 'store_unavailable' | 'target_unavailable';
  site: Site;
  options: Pick<StoreConfig, 'url'>;
  probe(): Promise<void>;
}

/** Tries each server once. Without `live`, only embedded stores are within reach. */
export async function reach({ stores, server, loaded }: Parts, live: boolean, findings: Findings): Promise<Reach> {
  const used = stores
    .inUse()
    .filter(
      ({ store: { endpoint } }) => endpoint instanceof EmbeddedEndpoint || (live && endpoint instanceof HttpEndpoint),
    );
  const all = used.map(
    ({ name, store: { endpoint }, site, options }): Server => ({
      name,
      address: endpoint.label,
      code: 'store_unavailable',
      site,
      options,
      probe: () => (endpoint instanceof HttpEndpoint ? endpoint.probe() : endpoint.refresh()),
    }),
  );
  const site = loaded.site.at('elasticsearch');
  if (live && server) {
    const options = loaded.config.elasticsearch ?? {};
    all.push({
      name: 'elasticsearch',
      address: server.label,
      code: 'target_unavailable',
      site,
      options,
      probe: () => server.probe(),
    });
  }
  const faults = await Promise.all(all.map(faultOf));
  for (const [i, one] of all.entries()) {
    const fault = faults[i];
    if (fault) findings.failAt(fault, one.site.at(optionBehind(fault, one)).place);
  }
  return {
    servers: all.map(({ name, address }, i) => ({ name, address, ok: !faults[i] })),
    stores: new Set(used.filter((_, i) => !faults[i]).map(({ store }) => store)),
    hasTarget: live && (server ? !faults.at(-1) : !site.fault && !loaded.site.at('state_dir').fault),
  };
}

async function faultOf({ address, code, probe }: Server): Promise<OrchestratorError | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const silence = new Promise<never>((_, reject) => {
    const message = `${address} did not answer within ${PROBE_MS / 1000} s.`;
    const remedy = 'Check its host and port, and that no firewall is in between.';
    timer = setTimeout(() => reject(new OrchestratorError(code, message, remedy)), PROBE_MS);
  });
  const faults: OrchestratorError[] = [];
  await attempt(() => Promise.race([probe(), silence]), faults).finally(() => clearTimeout(timer));
  return faults[0];
}

function optionBehind({ remedy }: OrchestratorError, { options }: Server): string {
  return (remedy.includes('`password`') && SECRETS.find((option) => option in options)) || 'url';
}
