import type { Draft, SealedDocument } from '../../documents/document.js';
import type { IndexSchema } from '../../documents/schema.js';
import { reasonOf, type SearchServer, type ServerAnswer, typeOf } from '../../elasticsearch/client.js';
import { OrchestratorError } from '../../errors.js';
import type { JsonObject } from '../../util/json.js';
import { derive } from '../columns/derived.js';
import { generationName } from '../generation-name.js';
import type { Answer, Query } from '../query.js';
import { seal } from '../seal.js';
import {
  type Generation,
  type GenerationInfo,
  type Index,
  type IndexDefinition,
  type LockRecord,
  REMOVAL_MEMORY_MS,
} from '../target.js';
import { demand, type IndexState, pathOf, readIndices, refusal, succeeded, WITHOUT_FIELDS } from './api.js';
import { type Blueprint, compileBlueprint } from './blueprint.js';
import { analysisConflict, conflictsWith } from './conflicts.js';
import { fit } from './fit.js';
import { ElasticsearchGeneration, writeAliasOf } from './generation.js';
import { elasticsearchLock } from './lock.js';
import { type Meta, metaOf, updateMeta, withMeta } from './meta.js';
import { searchIndex } from './search.js';
import { compileSlots, type ObjectSlot } from './slots.js';
import { deleteIndex, liveAliases, putSettings, readLive, readOthers, swap, undoClone } from './swap.js';

const GC_DELETES = 'index.gc_deletes';
/** Nobody searches a generation that is being built, and a replica is cheaper to copy than to index. */
const WHILE_BUILDING: JsonObject = { 'index.refresh_interval': '-1', 'index.number_of_replicas': 0 };

export class ElasticsearchIndex implements Index {
  readonly name: string;
  readonly fingerprint: string;
  readonly schema: IndexSchema;
  readonly lock: LockRecord;
  readonly #server: SearchServer;
  readonly #blueprint: Blueprint;
  readonly #slots: ObjectSlot;
  readonly #states = new WeakMap<Generation, IndexState>();

  constructor(server: SearchServer, definition: IndexDefinition) {
    const blueprint = compileBlueprint(definition);
    this.name = definition.name;
    this.fingerprint = definition.fingerprint;
    this.schema = definition.schema;
    this.lock = elasticsearchLock(server, definition.name);
    this.#server = server;
    this.#blueprint = blueprint;
    this.#slots = compileSlots(blueprint.mappings, blueprint.settings, blueprint.user.mappings);
  }

  seal(draft: Draft): SealedDocument {
    const { derived, prints } = this.#blueprint;
    return seal(
      draft,
      { ...fit(draft.body, this.#slots), derived: derive(derived, draft.body) },
      { salt: prints.mapping },
    );
  }

  search(query: Query): Promise<Answer> {
    return searchIndex(this.#server, this.name, query);
  }

  async live(): Promise<Generation | undefined> {
    const live = await readLive(this.#server, this.name);
    if (!live) return undefined;
    const generation = this.#generation(live.name);
    this.#states.set(generation, live);
    return generation;
  }

  async open(seen?: Generation): Promise<Generation> {
    let live = (seen && this.#states.get(seen)) ?? (await readLive(this.#server, this.name));
    if (live && metaOf(live).cloning) {
      await undoClone(this.#server, this.name);
      live = await readLive(this.#server, this.name);
    }
    if (!live) {
      const name = generationName(this.name);
      const answer = await this.#createIndex(name, liveAliases(this.#blueprint), {});
      // Another caller may have been first.
      live = await readLive(this.#server, this.name);
      if (!live) throw this.#creationRefused(answer);
    }
    await this.#update(live);
    return this.#generation(live.name);
  }

  async conflicts(): Promise<string[]> {
    const [live] = await readIndices(this.#server, this.name);
    return live ? conflictsWith(live, this.#blueprint) : [];
  }

  async create(since: number): Promise<Generation> {
    const name = generationName(this.name);
    const answer = await this.#createIndex(name, {}, { since, building: {} });
    // The name is random, so an index that has it comes from an attempt whose answer was lost.
    const exists = succeeded(answer) || typeOf(answer.body) === 'resource_already_exists_exception';
    if (!exists) throw this.#creationRefused(answer);
    try {
      await this.#suspendSettings(name);
    } catch (error) {
      await deleteIndex(this.#server, name).catch(() => undefined);
      throw error;
    }
    return this.#generation(name);
  }

  async finish(generation: Generation): Promise<void> {
    await this.#makeSearchable(generation, { fingerprint: this.fingerprint });
  }

  async generations(): Promise<GenerationInfo[]> {
    const [live, others] = await Promise.all([readLive(this.#server, this.name), readOthers(this.#server, this.name)]);
    const named = live && metaOf(live).previous;
    const previous = named ? await readIndices(this.#server, named, WITHOUT_FIELDS) : [];
    return [...(live ? [live] : []), ...previous, ...others.filter(({ name }) => name !== named)].map((index) => {
      const { fingerprint, since = 0, building, retired } = metaOf(index);
      // One that a swap failed to delete is of no more use than one that was abandoned.
      const state =
        index === live ? 'live' : index.name === named ? 'previous' : building || retired ? 'building' : 'ready';
      return { generation: this.#generation(index.name), state, fingerprint, since };
    });
  }

  async promote(generation: Generation): Promise<void> {
    await this.#makeSearchable(generation, {});
    await swap(this.#server, this.#blueprint, generation.name);
  }

  async drop({ name }: Generation): Promise<void> {
    const live = await readIndices(this.#server, this.name, '?filter_path=*.settings.index.uuid');
    // The handle of a plain index outlives it, and its name is then the alias.
    if (name !== this.name && !live.some((state) => state.name === name)) await deleteIndex(this.#server, name);
  }

  #generation(name: string): Generation {
    return new ElasticsearchGeneration(this.#server, name, this.#blueprint.user.mappings);
  }

  async #makeSearchable(generation: Generation, changes: Meta): Promise<void> {
    const [state] = await readIndices(this.#server, generation.name, WITHOUT_FIELDS);
    if (!state) throw refusal(this.#server, `finish ${generation.name}`, 'it no longer exists');
    const { building, fingerprint } = metaOf(state);
    if (building && Object.keys(building).length > 0) await putSettings(this.#server, state.name, building);
    await generation.refresh();
    const isChanged = building || (changes.fingerprint ?? fingerprint) !== fingerprint;
    if (isChanged) await updateMeta(this.#server, state, { ...changes, building: null });
  }

  async #createIndex(name: string, aliases: JsonObject, meta: Meta): Promise<ServerAnswer> {
    const { settings, mappings, prints } = this.#blueprint;
    const _meta = withMeta(mappings._meta, { index: this.name, fingerprint: this.fingerprint, ...prints, ...meta });
    const body = { settings, mappings: { ...mappings, _meta }, aliases: { ...aliases, [writeAliasOf(name)]: {} } };
    return this.#server.request({ method: 'PUT', path: pathOf(name), body });
  }

  /** By default the server forgets a removal after a minute, and a slower write would then bring the document back. */
  #rememberRemovals(name: string): Promise<boolean> {
    const wanted = this.#blueprint.settings[GC_DELETES] ?? `${REMOVAL_MEMORY_MS}ms`;
    return this.#tune(name, { [GC_DELETES]: wanted });
  }

  /** A serverless product refuses such settings, and works all the same. */
  async #tune(name: string, body: JsonObject): Promise<boolean> {
    return succeeded(await this.#server.request({ method: 'PUT', path: pathOf(name, '/_settings'), body }));
  }

  #creationRefused(answer: ServerAnswer): OrchestratorError {
    const { file } = this.#blueprint;
    const error = refusal(this.#server, `create the index ${this.name}`, answer);
    if (answer.status !== 400 || file === undefined) return error;
    return new OrchestratorError(error.code, error.message, 'Check this file against what the server says.', { file });
  }

  /** Reads the settings first, because an index template on the server may have chosen them. */
  async #suspendSettings(name: string): Promise<void> {
    const [state] = await readIndices(this.#server, name, '?filter_path=*.settings,*.mappings._meta');
    await this.#rememberRemovals(name);
    if (!state || !(await this.#tune(name, WHILE_BUILDING))) return;
    const before = Object.keys(WHILE_BUILDING).map((key) => [key, state.settings[key] ?? null]);
    await updateMeta(this.#server, state, { building: Object.fromEntries(before) });
  }

  /** The server applies a mapping whole or not at all, so it is the judge of whether the live one can take it. */
  async #update(live: IndexState): Promise<void> {
    const { mappings, prints } = this.#blueprint;
    const meta = metaOf(live);
    const changed = analysisConflict(live, this.#blueprint);
    if (changed) throw this.#resetNeeded(changed);
    if (meta.mapping !== prints.mapping) {
      const body = { ...mappings, _meta: withMeta({ ...live.mappings._meta, ...mappings._meta }, prints) };
      const answer = await this.#server.request({ method: 'PUT', path: pathOf(live.name, '/_mapping'), body });
      if (answer.status === 400) throw this.#resetNeeded(reasonOf(answer.body));
      if (!succeeded(answer)) throw refusal(this.#server, `update the mapping of ${live.name}`, answer);
    }
    if (!(GC_DELETES in live.settings)) await this.#rememberRemovals(live.name);
    const alias = writeAliasOf(live.name);
    if (alias in live.aliases) return;
    const path = pathOf(live.name, `/_alias${pathOf(alias)}`);
    await demand(this.#server, `add an alias to ${live.name}`, { method: 'PUT', path });
  }

  #resetNeeded(reason: string): OrchestratorError {
    return new OrchestratorError(
      'reset_needed',
      `The live index ${this.name} cannot take the new mapping: ${reason}`,
      'Run index-all with --reset, which builds a new index and swaps it in.',
    );
  }
}
