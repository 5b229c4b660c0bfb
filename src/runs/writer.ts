import { documentId, type SealedDocument } from '../documents/document.js';
import { ANY_SOURCE } from '../documents/sources.js';
import { OrchestratorError } from '../errors.js';
import { type Entity, Failed } from '../pipeline/entity.js';
import { findOwners } from '../pipeline/index-plan.js';
import { type Generation, type Stamp, Superseded } from '../targets/target.js';
import { groupBy } from '../util/collections.js';
import { buildBatch } from './build.js';
import type { IndexJob } from './job.js';
import type { KeySet } from './key-set.js';
import type { Run } from './run.js';
import type { Result } from './tally.js';

const CARRIED_OVER = {
  code: 'carried_over',
  message: 'A document that failed was carried over from the previous index.',
};

export interface WriterOptions {
  /** Missing only in a dry run, if there is nothing to compare with. */
  generation?: Generation;
  /** Compare with nothing: the generation is being built, or its sources are suspect. */
  isNew?: boolean;
  /** Write an unchanged document too. Its version then stops older writes, and tells a later swap of the update. */
  renewsVersions?: boolean;
  /** Somebody waits for it, so it gives way to nothing. */
  isUrgent?: boolean;
  /** Remove only documents that we wrote. */
  keepsForeign?: boolean;
  /** Has the stored hashes already, which spares the server reading each source. */
  surveyed?: Pick<KeySet, 'hashesOf'>;
  isDryRun?: boolean;
  /** Where a failed key's last good document comes from, during a rebuild. */
  previous?: Generation;
}

/** Who owns some keys, and a version from before the store was asked. */
interface Owned {
  owners: Map<string, Entity>;
  version: number;
}

export interface Written {
  results: Result[];
  /** Documents that were not written because the store says nothing about their keys. */
  empty: SealedDocument[];
}

/** Takes batches of keys through the pipeline into one generation. Any call can be repeated after an outage. */
export class Writer {
  /** A write that threw may have been applied, so the survey's hashes no longer tell what is stored. */
  private isSurveyStale = false;

  constructor(
    private readonly run: Pick<Run, 'abandoned' | 'timings'>,
    private readonly job: IndexJob,
    private readonly options: WriterOptions,
  ) {}

  /**
   * Writes the documents of keys that an entity was found to own. An empty one is written only if its key is still
   * selected, and with `holdsEmpty` not at all.
   */
  async write(entity: Entity, keys: string[], holdsEmpty = false): Promise<Written> {
    try {
      return await this.job.updates.writing(this.writeKept(entity, keys, holdsEmpty));
    } catch (error) {
      this.isSurveyStale = true;
      throw error;
    }
  }

  private async writeKept(entity: Entity, keys: string[], holdsEmpty: boolean): Promise<Written> {
    const { plan, lease, updates } = this.job;
    const version = lease.nextVersion();
    // A single update since the selection may have removed the key, and this version is higher than that removal's.
    const touched = keys.filter((key) => updates.wasTouched(key));
    const owners = await findOwners(plan, touched);
    const lost = new Set(touched.filter((key) => owners.get(key) !== entity));
    const { results, empty } = await this.writeOwned(
      entity,
      keys.filter((key) => !lost.has(key)),
      holdsEmpty,
      version,
    );
    for (const key of lost) results.push({ key, entity: entity.name, outcome: 'skipped' });
    return { results, empty };
  }

  private async writeOwned(entity: Entity, keys: string[], holdsEmpty: boolean, version: number): Promise<Written> {
    const { renewsVersions, isUrgent } = this.options;
    const [{ ready, failed }, hashes] = await Promise.all([
      buildBatch(this.job, entity, keys, this.run.timings, isUrgent),
      this.hashesOf(keys, holdsEmpty),
    ]);
    const emptyKeys = ready.filter(({ isEmpty }) => isEmpty).map(({ document }) => document.key);
    const stillSelected = emptyKeys.length > 0 && !holdsEmpty ? await entity.selection.among(emptyKeys) : new Set();

    const results = [...failed];
    const empty: SealedDocument[] = [];
    const changed = new Map<SealedDocument, Result>();
    for (const { document, isEmpty, warnings, leftOut } of ready) {
      if (isEmpty && !stillSelected.has(document.key)) {
        empty.push(document);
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

    const outcomes = await this.change([...changed.keys()], version, (generation, ...rest) =>
      generation.write(...rest),
    );
    for (const [i, result] of [...changed.values()].entries()) {
      const outcome = outcomes[i] ?? [];
      if (outcome instanceof Superseded) result.outcome = 'unchanged';
      else if (outcome instanceof OrchestratorError) result.outcome = new Failed('write', outcome);
      else result.warnings?.push(...outcome);
    }
    await this.carryOver(
      results.filter(({ outcome }) => outcome instanceof Failed),
      version,
    );
    return { results, empty };
  }

  /** Makes the generation agree with what the store says now about some keys, whoever owns them. */
  sync(keys: string[], known?: Owned): Promise<Result[]> {
    return this.job.updates.writing(this.syncOwned(keys, known));
  }

  private async syncOwned(keys: string[], known: Owned | undefined): Promise<Result[]> {
    const version = known?.version ?? this.job.lease.nextVersion();
    const owners = known?.owners ?? (await findOwners(this.job.plan, keys));
    const results: Result[] = [];
    const unselected: string[] = [];
    for (const [owner, owned] of groupBy(keys, (key) => owners.get(key))) {
      const written = owner && (await this.writeOwned(owner, owned, false, version));
      results.push(...(written?.results ?? []));
      unselected.push(...(written?.empty.map(({ key }) => key) ?? owned));
    }
    return [...results, ...(await this.remove(unselected, version))];
  }

  /** Where versions matter an absent document is removed too, which leaves one that a slower write cannot pass. */
  private async remove(unselected: string[], version: number): Promise<Result[]> {
    const { keepsForeign, renewsVersions } = this.options;
    const stamps = await this.stampsOf(unselected);
    const keys = unselected.filter((key) => {
      const stamp = stamps.get(documentId(key));
      return !keepsForeign || (stamp ? stamp.entity !== undefined : renewsVersions);
    });
    const outcomes = await this.change(keys.map(documentId), version, (generation, ...rest) =>
      generation.remove(...rest),
    );
    return keys.flatMap((key, i): Result[] => {
      const [outcome, stamp] = [outcomes[i], stamps.get(documentId(key))];
      const entity = stamp?.entity ?? this.job.plan.entities[0]?.name ?? '';
      if (outcome instanceof OrchestratorError) return [{ key, entity, outcome: new Failed('remove', outcome) }];
      return stamp && !(outcome instanceof Superseded) ? [{ key, entity, outcome: 'deleted' }] : [];
    });
  }

  /** Gives no outcomes in a dry run. */
  private async change<Item, T>(
    items: Item[],
    version: number,
    send: (generation: Generation, items: Item[], version: number) => Promise<T[]>,
  ): Promise<T[]> {
    const { generation, isDryRun } = this.options;
    if (!generation || isDryRun || items.length === 0) return [];
    const { lease } = this.job;
    await lease.confirm();
    this.run.abandoned.throwIfAborted();
    const outcomes = await this.run.timings.during('write', () => send(generation, items, version));
    // A version that no holder of the lock gave out comes from another program or a wrong clock, and is not newer.
    const ahead = outcomes.flatMap((outcome, i) =>
      outcome instanceof Superseded && lease.isForeign(outcome.by) ? { i, by: outcome.by } : [],
    );
    if (ahead.length === 0) return outcomes;
    for (const { by } of ahead) lease.notice(by);
    const again = await send(
      generation,
      ahead.map(({ i }) => items[i] as Item),
      lease.nextVersion(),
    );
    for (const [position, { i }] of ahead.entries()) outcomes[i] = again[position] as T;
    return outcomes;
  }

  /** The survey's hashes serve the first pass over a key, unless a single update has written it since. */
  private async hashesOf(keys: string[], isFirstPass: boolean): Promise<Map<string, string | null | undefined>> {
    const { isNew, surveyed } = this.options;
    if (isNew) return new Map();
    if (surveyed && isFirstPass && !this.isSurveyStale && !keys.some((key) => this.job.updates.wasTouched(key)))
      return surveyed.hashesOf(keys);
    return new Map([...(await this.stampsOf(keys)).values()].map(({ key, hash }) => [key, hash]));
  }

  private async stampsOf(keys: string[]): Promise<Map<string, Stamp>> {
    const { generation } = this.options;
    if (!generation || keys.length === 0) return new Map();
    return this.run.timings.during('compare', () => generation.stamps(keys.map(documentId)));
  }

  private async carryOver(failed: Result[], version: number): Promise<void> {
    const { previous } = this.options;
    if (!previous || failed.length === 0) return;
    const stored = await previous.read(failed.map(({ key }) => documentId(key)));
    const carried = failed.flatMap((result) => {
      const { key, entity = result.entity, body } = stored.get(documentId(result.key)) ?? {};
      return key && body
        ? { result, document: this.job.plan.index.seal({ key, entity, body, sources: [ANY_SOURCE] }) }
        : [];
    });
    const documents = carried.map(({ document }) => document);
    const outcomes = await this.change(documents, version, (generation, ...rest) => generation.write(...rest));
    for (const [i, { result }] of carried.entries()) if (Array.isArray(outcomes[i])) result.warnings = [CARRIED_OVER];
  }
}
