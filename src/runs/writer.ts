import { documentId, type SealedDocument } from '../documents/document.js';
import { OrchestratorError } from '../errors.js';
import type { Built, Entity } from '../pipeline/entity.js';
import { findOwners, type IndexPlan } from '../pipeline/index-plan.js';
import { invalidIri, isIri } from '../rdf/iri.js';
import type { Generation, Stamp } from '../targets/target.js';
import { groupBy } from '../util/collections.js';
import type { Run } from './run.js';

export interface WriterOptions {
  /** Missing only in a dry run, if there is nothing to compare with. */
  generation?: Generation;
  /** The generation started empty, so nothing in it can be unchanged. */
  isNew?: boolean;
  isDryRun?: boolean;
  /** Where a failed key's last good document comes from, during a rebuild. */
  previous?: Generation;
}

type Held = Pick<SealedDocument, 'id' | 'key' | 'hash'>;

/** Takes batches of keys through the pipeline into one generation, and tells the run what became of each. */
export class Writer {
  constructor(
    private readonly run: Run,
    private readonly plan: IndexPlan,
    private readonly options: WriterOptions,
  ) {}

  /**
   * Writes the documents of keys that an entity owns. Gives the keys that it left alone because the store says nothing
   * about them: those that are no longer selected or, with `holdsEmpty`, all.
   */
  async write(entity: Entity, selected: string[], holdsEmpty = false): Promise<Held[]> {
    const { run } = this;
    const { generation, isDryRun } = this.options;
    const failed: string[] = [];
    const fail = (key: string, error: OrchestratorError): void => {
      run.fail(entity.name, key, error);
      failed.push(key);
    };
    const keys: string[] = [];
    for (const key of selected) {
      if (isIri(key)) keys.push(key);
      else fail(key, invalidIri(key));
    }
    if (keys.length === 0) return [];

    const [results, stamps] = await Promise.all([entity.build(keys), this.stampsOf(keys)]);
    const empty = keys.filter((_, i) => (results[i] as Partial<Built>).isEmpty);
    const stillSelected = empty.length > 0 && !holdsEmpty ? await entity.selection.among(empty) : new Set();

    const changed: SealedDocument[] = [];
    const held: Held[] = [];
    for (const [i, built] of results.entries()) {
      const key = keys[i] as string;
      if (built instanceof OrchestratorError) {
        fail(key, built);
        continue;
      }
      const document = this.plan.index.seal(built.draft);
      if (built.isEmpty && !stillSelected.has(key)) {
        held.push({ id: document.id, key, hash: document.hash });
        continue;
      }
      for (const warning of [...built.warnings, ...document.warnings]) run.warn(entity.name, warning, key);
      run.leaveOut(entity.name, built.leftOut);
      if (stamps.get(document.id)?.hash === document.hash) run.count(entity.name, 'unchanged');
      else changed.push(document);
    }

    const outcomes = generation && !isDryRun && changed.length > 0 ? await generation.write(changed) : [];
    for (const [i, { key }] of changed.entries()) {
      const outcome = outcomes[i] ?? [];
      if (outcome instanceof OrchestratorError) fail(key, outcome);
      else {
        run.count(entity.name, 'written');
        for (const warning of outcome) run.warn(entity.name, warning, key);
      }
    }
    await this.carryOver(entity, failed);
    if (!holdsEmpty) run.count(entity.name, 'skipped', held.length);
    return held;
  }

  /** Makes the generation agree with what the store says now about some legal IRIs, whoever owns them. */
  async sync(keys: string[], owners?: Map<string, Entity>): Promise<void> {
    const found = owners ?? (await findOwners(this.plan, keys));
    const unselected: string[] = [];
    for (const [owner, owned] of groupBy(keys, (key) => found.get(key))) {
      if (owner) this.run.count(owner.name, 'selected', owned.length);
      unselected.push(...(owner ? (await this.write(owner, owned)).map(({ key }) => key) : owned));
    }
    await this.remove([...(await this.stampsOf(unselected)).values()]);
  }

  private async remove(stamps: Stamp[]): Promise<void> {
    const { generation, isDryRun } = this.options;
    const outcomes =
      generation && !isDryRun && stamps.length > 0 ? await generation.remove(stamps.map(({ id }) => id)) : [];
    for (const [i, { key, entity = this.plan.entities[0]?.name ?? '' }] of stamps.entries()) {
      const outcome = outcomes[i] ?? true;
      if (outcome instanceof OrchestratorError) this.run.fail(entity, key, outcome);
      else if (outcome) this.run.count(entity, 'deleted');
    }
  }

  private async stampsOf(keys: string[]): Promise<Map<string, Stamp>> {
    const { generation, isNew } = this.options;
    return generation && !isNew && keys.length > 0 ? generation.stamps(keys.map(documentId)) : new Map();
  }

  private async carryOver(entity: Entity, keys: string[]): Promise<void> {
    const { generation, previous } = this.options;
    if (!generation || !previous || keys.length === 0) return;
    const drafts = [...(await previous.drafts(keys.map(documentId))).values()];
    const outcomes =
      drafts.length > 0 ? await generation.write(drafts.map((draft) => this.plan.index.seal(draft))) : [];
    const warning = {
      code: 'carried_over',
      message: 'A document that failed was carried over from the previous index.',
    };
    for (const [i, { key }] of drafts.entries()) {
      if (!(outcomes[i] instanceof OrchestratorError)) this.run.warn(entity.name, warning, key);
    }
  }
}
