import type { CheckedServer } from '../api.js';
import type { Parts } from '../assembly.js';
import type { OrchestratorError } from '../errors.js';
import { attempt } from '../faults.js';
import { EmbeddedEndpoint } from '../sparql/embedded-endpoint.js';
import type { Store } from '../sparql/store.js';
import { within } from '../util/concurrency.js';
import type { Findings } from './findings.js';
import { type Server, serversOf, silenceOf } from './probes.js';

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

/** Tries each server once. Without `live`, only embedded stores are within reach. */
export async function reach(parts: Parts, live: boolean, findings: Findings): Promise<Reach> {
  const { server, loaded } = parts;
  const all = serversOf(parts).filter(({ store }) => live || store?.endpoint instanceof EmbeddedEndpoint);
  const site = loaded.site.at('elasticsearch');
  const faults = await Promise.all(all.map(faultOf));
  for (const [i, one] of all.entries()) {
    const fault = faults[i];
    if (fault) findings.failAt(fault, one.site.at(optionBehind(fault, one)).place);
  }
  return {
    servers: all.map(({ name, address }, i) => ({ name, address, ok: !faults[i] })),
    stores: new Set(all.flatMap(({ store }, i) => (store && !faults[i] ? store : []))),
    hasTarget: live && (server ? !faults.at(-1) : !site.fault && !loaded.site.at('state_dir').fault),
  };
}

async function faultOf(server: Server): Promise<OrchestratorError | undefined> {
  const faults: OrchestratorError[] = [];
  // The refresh loads the files of an embedded store.
  const tried = attempt(() => Promise.all([server.store?.endpoint.refresh(), server.probe()]), faults);
  await within(tried, PROBE_MS, () => faults.push(silenceOf(server, PROBE_MS)));
  return faults[0];
}

function optionBehind({ remedy }: OrchestratorError, { options }: Server): string {
  return (remedy.includes('`password`') && SECRETS.find((option) => option in options)) || 'url';
}
