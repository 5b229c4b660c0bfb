import type { SearchServer } from '../../elasticsearch/client.js';
import { OrchestratorError } from '../../errors.js';
import { isObject, type Json, type JsonObject } from '../../util/json.js';
import { demand, type IndexState, pathOf } from './api.js';

const FORMAT_VERSION = 1;

/** What we keep under `_meta.orchestrator` in an index's mapping. */
export interface Meta {
  format?: number;
  /** The name of which it is a generation. Only an index that has this is ever deleted. */
  index?: string;
  /** Fingerprints of the blueprint that it was last brought up to. */
  mapping?: string;
  analysis?: string;
  /** That of the configuration under which it was last whole. */
  fingerprint?: string;
  /** The version at which its rebuild began. */
  since?: number;
  /** While it is being built: the settings to restore. */
  building?: JsonObject | null;
  /** Set before another generation replaces it. */
  retired?: boolean;
  /** The index that it replaced, which may be another program's. */
  previous?: string | null;
  /** On a plain index, while it is blocked for the sake of this clone. */
  cloning?: { clone: string; wasBlocked: Json } | null;
}

export function metaOf({ mappings }: IndexState): Meta {
  const meta = mappings._meta?.orchestrator;
  return isObject(meta) ? meta : {};
}

export function checkFormat(state: IndexState): void {
  const { format = FORMAT_VERSION } = metaOf(state);
  if (format <= FORMAT_VERSION) return;
  throw new OrchestratorError(
    'target_refused',
    `The index ${state.name} has format ${format}, and this version reads format ${FORMAT_VERSION}`,
    'Upgrade this package, or use another index name.',
  );
}

/** The server replaces `_meta` whole, so what others keep there has to be sent along. */
export function withMeta(existing: JsonObject | undefined, changes: Meta): JsonObject {
  const ours = isObject(existing?.orchestrator) ? existing.orchestrator : {};
  return { ...existing, orchestrator: { ...ours, format: FORMAT_VERSION, ...changes } };
}

export async function updateMeta(server: SearchServer, state: IndexState, changes: Meta): Promise<void> {
  const body = { _meta: withMeta(state.mappings._meta, changes) };
  await demand(server, `mark ${state.name}`, { method: 'PUT', path: pathOf(state.name, '/_mapping'), body });
}
