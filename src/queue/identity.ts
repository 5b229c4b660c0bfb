import { createRequire } from 'node:module';
import type { Parts } from '../assembly.js';
import { serversOf } from '../check/probes.js';
import { digest } from '../targets/seal.js';
import { distinct } from '../util/collections.js';

/** All that has to be the same for one process to do another's work, each part under the name that a message gives it. */
export type Identity = Record<string, string>;

export function identityOf(parts: Parts): Identity {
  const { batch, max_document_bytes } = parts.loaded.config.indexing.orchestrator;
  const servers = serversOf(parts).filter(({ code }) => code !== 'queue_unavailable');
  return Object.fromEntries([
    ['the version of the package', createRequire(import.meta.url)('../../package.json').version],
    ['`batch` or `max_document_bytes`', `${batch} ${max_document_bytes}`],
    ...servers.map(({ name, address }) => [`the address of ${name}`, digest(address)]),
    ...parts.plans.map(({ index }) => [`the entities or files of ${index.name}`, index.fingerprint]),
  ]);
}

export function fingerprintOf(identity: Identity): string {
  return digest(JSON.stringify(Object.entries(identity).sort())).slice(0, 12);
}

/** In words, or nothing if they are the same. */
export function differenceOf(one: Identity, other: Identity): string | undefined {
  const names = distinct([...Object.keys(one), ...Object.keys(other)]);
  return names.filter((name) => one[name] !== other[name]).join(', and ') || undefined;
}
