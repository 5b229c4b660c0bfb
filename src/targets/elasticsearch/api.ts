import {
  reasonOf,
  type SearchServer,
  type ServerAnswer,
  type ServerRequest,
  typeOf,
} from '../../elasticsearch/client.js';
import { OrchestratorError, Outage } from '../../errors.js';
import type { JsonObject } from '../../util/json.js';
import { flattenSettings, type Mapping } from './fields.js';

/** One physical index, as `GET /name` describes it. */
export interface IndexState {
  name: string;
  aliases: Record<string, JsonObject>;
  mappings: Mapping;
  /** Flat. */
  settings: JsonObject;
}

export interface Hit {
  _id: string;
  _version?: number;
  fields?: Record<string, string[]>;
  _score?: number | null;
  _source?: JsonObject;
}

export interface SearchAnswer {
  _scroll_id?: string;
  timed_out: boolean;
  _shards: { failed: number; failures?: { reason: unknown }[] };
  hits: { total: { value: number }; hits: Hit[] };
}

/** Leaves out the fields, which are most of the answer. Every index has a `uuid`, so none is filtered away. */
export const WITHOUT_FIELDS =
  '?filter_path=*.aliases,*.mappings._meta,*.settings.index.uuid,*.settings.index.blocks,*.settings.index.gc_deletes';

export function pathOf(index: string, rest = ''): string {
  return `/${encodeURIComponent(index)}${rest}`;
}

export function succeeded({ status }: ServerAnswer): boolean {
  return status >= 200 && status < 300;
}

export function isMissingIndex(body: unknown): boolean {
  return typeOf(body) === 'index_not_found_exception';
}

/** `cause` is an answer, an entry of one, or a text. Status 500 and up is the server's own trouble, which may pass. */
export function refusal(server: SearchServer, action: string, cause: unknown): OrchestratorError {
  const { status = 0, body = cause } = (cause ?? {}) as Partial<ServerAnswer>;
  if (status >= 500) return outage(server, action, body);
  return new OrchestratorError(
    'target_refused',
    `${server.label} refused to ${action}: ${reasonOf(body)}`,
    "Remove the cause that the server gives, and run the command again. The server's log may say more.",
  );
}

export function outage(server: SearchServer, action: string, body: unknown): Outage {
  const remedy = 'Check that the search server is healthy, has room on its disks and is not overloaded.';
  return new Outage('target_unavailable', `${server.label} failed to ${action}: ${reasonOf(body)}`, remedy);
}

/** The body of a request that has to succeed. `action` completes "refused to". */
export async function demand<Body>(server: SearchServer, action: string, request: ServerRequest): Promise<Body> {
  const answer = await server.request(request);
  if (!succeeded(answer)) throw refusal(server, action, answer);
  return answer.body as Body;
}

/** A search answers 200 with whatever the shards that worked have found. */
export function whole(server: SearchServer, action: string, answer: SearchAnswer): SearchAnswer {
  if (!answer.timed_out && answer._shards.failed === 0) return answer;
  throw outage(server, action, { error: answer._shards.failures?.[0]?.reason ?? 'the search timed out' });
}

/** The indices behind a name, an alias or a pattern. */
export async function readIndices(server: SearchServer, name: string, query = ''): Promise<IndexState[]> {
  const answer = await server.request({ method: 'GET', path: pathOf(name, query) });
  if (isMissingIndex(answer.body)) return [];
  if (!succeeded(answer) || typeof answer.body !== 'object') throw refusal(server, `describe ${name}`, answer);
  return Object.entries(answer.body as Record<string, Partial<IndexState>>).map(([index, state]) => ({
    name: index,
    aliases: state.aliases ?? {},
    mappings: state.mappings ?? {},
    settings: flattenSettings(state.settings ?? {}),
  }));
}
