import type { SearchServer } from '../../elasticsearch/client.js';
import { OrchestratorError } from '../../errors.js';
import type { JsonObject } from '../../util/json.js';
import { generationName } from '../generation-name.js';
import {
  demand,
  type IndexState,
  isMissingIndex,
  pathOf,
  readIndices,
  refusal,
  succeeded,
  WITHOUT_FIELDS,
} from './api.js';
import type { Blueprint } from './blueprint.js';
import { writeAliasOf } from './generation.js';
import { checkFormat, metaOf, updateMeta } from './meta.js';

const WRITE_BLOCK = 'index.blocks.write';

/** The index that readers see under a name: the one behind the alias, or a plain index. */
export async function readLive(server: SearchServer, name: string): Promise<IndexState | undefined> {
  const [live, ...others] = await readIndices(server, name, WITHOUT_FIELDS);
  if (others.length > 0) {
    throw new OrchestratorError(
      'target_refused',
      `The alias ${name} points to ${others.length + 1} indices`,
      'Leave one index behind the alias, or use another index name.',
    );
  }
  if (live) checkFormat(live);
  return live;
}

/**
 * The aliases of a live generation. The server allows an alias one write index, so of two callers that race to give
 * the name to a generation, one fails.
 */
export function liveAliases({ name, user }: Blueprint): JsonObject {
  return { ...user.aliases, [name]: { is_write_index: true } };
}

export async function deleteIndex(server: SearchServer, name: string): Promise<void> {
  const answer = await server.request({ method: 'DELETE', path: pathOf(name) });
  if (!succeeded(answer) && !isMissingIndex(answer.body)) throw refusal(server, `delete ${name}`, answer);
}

export async function putSettings(server: SearchServer, name: string, body: JsonObject): Promise<void> {
  await demand(server, `change the settings of ${name}`, { method: 'PUT', path: pathOf(name, '/_settings'), body });
}

/** Makes `next` live, keeps the index that it replaces, and deletes those that were replaced before. */
export async function swap(server: SearchServer, blueprint: Blueprint, next: string): Promise<void> {
  const { name } = blueprint;
  const live = await readLive(server, name);
  if (live?.name === next) return;
  const others = await readOthers(server, name);
  const previous = live?.name === name ? generationName(name) : live?.name;
  // Marked first: after a crash, a former live generation must not pass for one that was abandoned.
  for (const state of await readIndices(server, next, WITHOUT_FIELDS))
    await updateMeta(server, state, { previous: previous ?? null });
  if (live && previous && live.name === name) await replacePlainIndex(server, blueprint, live, next, previous);
  else {
    if (live && metaOf(live).index === name) await updateMeta(server, live, { retired: true });
    await moveAliases(server, blueprint, live, next);
  }
  // The swap has happened and must be reported as such. What is left here, the next one deletes.
  for (const state of others) {
    const isOlder = metaOf(state).retired && state.name !== next && state.name !== previous;
    if (isOlder) await deleteIndex(server, state.name).catch(() => undefined);
  }
}

/** Our generations of a name that are not live. */
export async function readOthers(server: SearchServer, name: string): Promise<IndexState[]> {
  const all = await readIndices(server, `${name}-*`, WITHOUT_FIELDS);
  return all.filter((state) => metaOf(state).index === name && !(name in state.aliases));
}

async function moveAliases(
  server: SearchServer,
  blueprint: Blueprint,
  live: IndexState | undefined,
  next: string,
): Promise<void> {
  const { name } = blueprint;
  const actions: object[] = [];
  const moving = Object.entries(live?.aliases ?? {}).filter(([alias]) => alias !== writeAliasOf(live?.name ?? ''));
  if (live?.name === name) actions.push({ remove_index: { index: name } });
  else for (const [alias] of moving) actions.push({ remove: { index: live?.name, alias, must_exist: true } });
  for (const [alias, options] of Object.entries({ ...Object.fromEntries(moving), ...liveAliases(blueprint) })) {
    actions.push({ add: { ...(options as JsonObject), index: next, alias } });
  }
  const answer = await server.request({ method: 'POST', path: '/_aliases', body: { actions } });
  // The answer does not settle it: it may acknowledge a failed action, or refuse a repeat of what has worked.
  if ((await readLive(server, name))?.name !== next) throw refusal(server, `point ${name} to ${next}`, answer);
}

/** An alias can take an index's name only by deleting it, so it is cloned first. */
async function replacePlainIndex(
  server: SearchServer,
  blueprint: Blueprint,
  plain: IndexState,
  next: string,
  clone: string,
): Promise<void> {
  const action = `keep a copy of ${plain.name}`;
  const wasBlocked = metaOf(plain).cloning
    ? (metaOf(plain).cloning?.wasBlocked ?? null)
    : (plain.settings[WRITE_BLOCK] ?? null);
  await undoClone(server, plain.name);
  try {
    await updateMeta(server, plain, { cloning: { clone, wasBlocked } });
    await putSettings(server, plain.name, { [WRITE_BLOCK]: true });
    const path = pathOf(plain.name, `/_clone/${encodeURIComponent(clone)}`);
    const body = { settings: { [WRITE_BLOCK]: false }, aliases: { [writeAliasOf(clone)]: {} } };
    const cloned = await demand<{ shards_acknowledged?: boolean }>(server, action, { method: 'POST', path, body });
    if (!cloned.shards_acknowledged) throw refusal(server, action, 'the shards of the copy did not start in time');
    await updateMeta(server, { ...plain, name: clone }, { index: plain.name, retired: true, cloning: null });
    await moveAliases(server, blueprint, plain, next);
  } catch (error) {
    await undoClone(server, plain.name).catch(() => undefined);
    throw error;
  }
}

/** Unblocks a plain index and deletes its clone, after a swap that failed or whose process died. */
export async function undoClone(server: SearchServer, name: string): Promise<void> {
  const plain = await readLive(server, name);
  // If the swap went through after all, the clone is the only copy.
  const cloning = plain?.name === name && metaOf(plain).cloning;
  if (!cloning) return;
  await putSettings(server, name, { [WRITE_BLOCK]: cloning.wasBlocked });
  await deleteIndex(server, cloning.clone);
  await updateMeta(server, plain, { cloning: null });
}
