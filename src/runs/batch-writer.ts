import { documentId, type SealedDocument } from '../documents/document.js';
import { ANY_SOURCE } from '../documents/sources.js';
import { OrchestratorError } from '../errors.js';
import { type Entity, Failed } from '../pipeline/entity.js';
import { findOwners } from '../pipeline/index-plan.js';
import { type Generation, type Stamp, Superseded } from '../targets/target.js';
import { groupBy } from '../util/collections.js';
import { buildBatch, type Workplace } from './build.js';
import type { Result } from './tally.js';

const CARRIED_OVER = {
  code: 'carried_over',
  message: 'A document that failed was carried over from the previous index.',
};

type Hashes = Map<string, string | null | undefined>;

export interface WriteOptions {
  /** Missing only in a dry run, if there is nothing to compare with. */
  generation?: Generation;
  /** Compare with nothing: the generation is being built, or its sources are suspect. */
  isNew?: boolean;
  /** Write an unchanged document too. Its version then stops older writes, and tells a later swap of the update. */
  renewsVersions?: boolean;
  /** Remove only documents that we wrote. */
  keepsForeign?: boolean;
  isDryRun?: boolean;
  /** Where a failed key's last good document comes from, during a rebuild. */
  previous?: Generation;
}

/** Keys that an entity was found to own. */
export interface OwnedKeys {
  keys: string[];
  /** An empty document is written only if its key is still selected, and with this not at all. */
  holdsEmpty: boolean;
  /** Those that a single update may have removed since, under a lower version than this write's. */
  touched: string[];
  /** The stored hash of each, if that is known, which spares the server reading each source. */
  hashes?: (string | null)[];
}

export interface Written {
  results: Result[];
  /** Documents that were not written because the store says nothing about their keys. */
  empty: Pick<SealedDocument, 'key' | 'id' | 'hash'>[];
  /** Keys that were left as they are, because they have a higher version. */
  superseded: { key: string; by: number }[];
}

/** Takes one batch of keys through the pipeline into one generation, under a version from before it asks the store. */
export class BatchWriter {
  private readonly superseded: Written['superseded'] = [];

  constructor(
    private readonly place: Workplace,
    private readonly options: WriteOptions,
    private readonly version: number,
  ) {}

  async write(entity: Entity, { keys, holdsEmpty, touched, hashes }: OwnedKeys): Promise<Written> {
    const owners = await findOwners(this.place.plan, touched);
    const lost = new Set(touched.filter((key) => owners.get(key) !== entity));
    const known = hashes && new Map(keys.map((key, i) => [key, hashes[i]]));
    const kept = keys.filter((key) => !lost.has(key));
    const { results, empty } = await this.writeOwned(entity, kept, holdsEmpty, known);
    for (const key of lost) results.push({ key, entity: entity.name, outcome: 'skipped' });
    return { results, empty, superseded: this.superseded };
  }

  /** Makes the generation agree with what the store says now about some keys, whoever owns them. */
  async sync(keys: string[], known?: Map<string, Entity>): Promise<Written> {
    const owners = known ?? (await findOwners(this.place.plan, keys));
    const results: Result[] = [];
    const unselected: string[] = [];
    for (const [owner, owned] of groupBy(keys, (key) => owners.get(key))) {
      const written = owner && (await this.writeOwned(owner, owned, false));
      results.push(...(written?.results ?? []));
      unselected.push(...(written?.empty.map(({ key }) => key) ?? owned));
    }
    return { results: [...results, ...(await this.remove(unselected))], empty: [], superseded: this.superseded };
  }

  private async writeOwned(
    entity: Entity,
    keys: string[],
    holdsEmpty: boolean,
    known?: Hashes,
  ): Promise<Omit<Written, 'superseded'>> {
    const { renewsVersions } = this.options;
    const [{ ready, failed }, hashes] = await Promise.all([
      buildBatch(this.place, entity, keys),
      known ?? this.hashesOf(keys),
    ]);
    const emptyKeys = ready.filter(({ isEmpty }) => isEmpty).map(({ document }) => document.key);
    const stillSelected = emptyKeys.length > 0 && !holdsEmpty ? await entity.selection.among(emptyKeys) : new Set();

    const results = [...failed];
    const empty: Written['empty'] = [];
    const changed = new Map<SealedDocument, Result>();
    for (const { document, isEmpty, warnings, leftOut } of ready) {
      if (isEmpty && !stillSelected.has(document.key)) {
        empty.push({ key: document.key, id: document.id, hash: document.hash });
        continue;
      }
      const isSame = hashes.get(document.key) === document.hash;
      const result: Result = {
        key: document.key,
        entity: entity.name,
        outcome: isSame ? 'unchanged' : 'written',
        warnings,
        leftOut,
      };
      results.push(result);
      if (!isSame || renewsVersions) changed.set(document, result);
    }

    const outcomes = await this.put([...changed.keys()]);
    for (const [i, result] of [...changed.values()].entries()) {
      const outcome = outcomes[i] ?? [];
      if (outcome instanceof Superseded) result.outcome = 'unchanged';
      else if (outcome instanceof OrchestratorError) result.outcome = new Failed('write', outcome);
      else result.warnings?.push(...outcome);
    }
    await this.carryOver(results.filter(({ outcome }) => outcome instanceof Failed));
    return { results, empty };
  }

  /** Where versions matter an absent document is removed too, which leaves one that a slower write cannot pass. */
  private async remove(unselected: string[]): Promise<Result[]> {
    const { keepsForeign, renewsVersions } = this.options;
    const stamps = await this.stampsOf(unselected);
    const keys = unselected.filter((key) => {
      const stamp = stamps.get(documentId(key));
      return !keepsForeign || (stamp ? stamp.entity !== undefined : renewsVersions);
    });
    const outcomes = await this.change(keys, (generation) => generation.remove(keys.map(documentId), this.version));
    return keys.flatMap((key, i): Result[] => {
      const [outcome, stamp] = [outcomes[i], stamps.get(documentId(key))];
      const entity = stamp?.entity ?? this.place.plan.entities[0]?.name ?? '';
      if (outcome instanceof OrchestratorError) return [{ key, entity, outcome: new Failed('remove', outcome) }];
      return stamp && !(outcome instanceof Superseded) ? [{ key, entity, outcome: 'deleted' }] : [];
    });
  }

  private put(documents: SealedDocument[]): ReturnType<Generation['write']> {
    const keys = documents.map(({ key }) => key);
    return this.change(keys, (generation) => generation.write(documents, this.version));
  }

  /** Gives no outcomes in a dry run. */
  private async change<T>(keys: string[], send: (generation: Generation) => Promise<T[]>): Promise<T[]> {
    const { generation, isDryRun } = this.options;
    if (!generation || isDryRun || keys.length === 0) return [];
    await this.place.confirm();
    const outcomes = await this.place.timings.during('write', () => send(generation));
    for (const [i, outcome] of outcomes.entries())
      if (outcome instanceof Superseded) this.superseded.push({ key: keys[i] as string, by: outcome.by });
    return outcomes;
  }

  private async hashesOf(keys: string[]): Promise<Hashes> {
    const stamps = this.options.isNew ? [] : (await this.stampsOf(keys)).values();
    return new Map([...stamps].map(({ key, hash }) => [key, hash]));
  }

  private async stampsOf(keys: string[]): Promise<Map<string, Stamp>> {
    const { generation } = this.options;
    if (!generation || keys.length === 0) return new Map();
    return this.place.timings.during('compare', () => generation.stamps(keys.map(documentId)));
  }

  private async carryOver(failed: Result[]): Promise<void> {
    const { previous } = this.options;
    if (!previous || failed.length === 0) return;
    const stored = await previous.read(failed.map(({ key }) => documentId(key)));
    const carried = failed.flatMap((result) => {
      const { key, entity = result.entity, body } = stored.get(documentId(result.key)) ?? {};
      return key && body
        ? { result, document: this.place.plan.index.seal({ key, entity, body, sources: [ANY_SOURCE] }) }
        : [];
    });
    const outcomes = await this.put(carried.map(({ document }) => document));
    for (const [i, { result }] of carried.entries()) if (Array.isArray(outcomes[i])) result.warnings = [CARRIED_OVER];
  }
}
