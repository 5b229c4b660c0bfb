import { isDeepStrictEqual } from 'node:util';
import type { VerifyOptions } from '../api.js';
import { documentId } from '../documents/document.js';
import { OrchestratorError } from '../errors.js';
import type { Entity } from '../pipeline/entity.js';
import type { Generation, Reader, StoredDocument } from '../targets/target.js';
import { buildBatch, type Ready } from './build.js';
import { differingFields } from './compare.js';
import { checkRemovals } from './guards.js';
import { asWriter, type IndexJob, inBatches } from './job.js';
import { type KeySet, withKeySet } from './key-set.js';
import type { Difference, FieldDifferences } from './report.js';
import type { Run } from './run.js';
import { FOREIGN, LEAVING, type Survey, takeStock } from './survey.js';
import type { Result } from './tally.js';
import { Writer } from './writer.js';

const TO_REPAIR = '\nrepair';
const MAX_FIELDS_NAMED = 20;

interface Found {
  difference: Difference;
  fields?: [string, keyof FieldDifferences][];
  /** The entity of a stored document that a repair would leave without data. */
  empties?: string;
}

/** Builds every document of an index and holds it against the stored one. `other` is another program's index. */
export function verify(run: Run, job: IndexJob, { repair, force }: VerifyOptions, other?: Reader): Promise<void> {
  const { index } = job.plan;
  return asWriter(run, repair ? [job] : [], () =>
    withKeySet(async (keys) => {
      const live = other ? undefined : await run.step(() => (repair ? index.open() : index.live()));
      const survey = await takeStock(run, job, keys, other ?? live);
      const count = await new Verification(run, job, other ?? live, other !== undefined).findAll(keys, survey);
      if (repair && live) {
        if (!force) checkRemovals([...survey.removals.values()]);
        await mend(run, job, keys, live);
      } else if (count > 0) {
        const remedy = other ? 'The report counts the differences in each field.' : 'Run verify with --repair.';
        throw new OrchestratorError(
          'index_differs',
          `${other?.name ?? index.name} differs from the store in ${count} documents.`,
          remedy,
        );
      }
    }),
  );
}

async function mend(run: Run, job: IndexJob, keys: KeySet, generation: Generation): Promise<void> {
  // An edited source may still carry the right hash.
  const writer = new Writer(run, job, { generation, isNew: true });
  for (const list of [TO_REPAIR, LEAVING]) {
    await inBatches(job, keys, list, async (batch) => run.record(await run.step(() => writer.sync(batch))));
  }
  await run.step(() => job.plan.index.finish(generation));
}

class Verification {
  private count = 0;
  private readonly index: string;

  constructor(
    private readonly run: Run,
    private readonly job: IndexJob,
    private readonly reader: Reader | undefined,
    private readonly isOther: boolean,
  ) {
    this.index = isOther && reader ? reader.name : job.plan.index.name;
  }

  /** Records every difference, and gives the number of those that are ours to mend. */
  async findAll(keys: KeySet, survey: Survey): Promise<number> {
    const { run, job, index } = this;
    for (const entity of job.scope) {
      await inBatches(job, keys, entity.name, async (batch) => {
        const { results, found } = await run.step(() => this.compareTwice(entity, batch));
        await run.record(results);
        await this.record(found);
        keys.put(
          TO_REPAIR,
          found.map(({ difference }) => difference.key),
        );
        for (const { empties = '' } of found) {
          const removals = survey.removals.get(empties);
          if (removals) removals.emptied++;
        }
      });
    }
    for (const list of [LEAVING, FOREIGN]) {
      const kind = list === FOREIGN && !this.isOther ? 'foreign' : 'orphaned';
      await inBatches(job, keys, list, async (batch) => {
        const stamps = await run.step(async () => this.reader?.stamps(batch.map(documentId)));
        await this.record(
          [...(stamps?.values() ?? [])].map(({ key, entity }) => ({ difference: { kind, index, entity, key } })),
        );
      });
    }
    return this.count;
  }

  private async record(found: Found[]): Promise<void> {
    for (const { difference, fields } of found) this.run.tally.differ(difference, fields);
    this.count += found.filter(({ difference }) => difference.kind !== 'foreign').length;
    if (found.length > 0) await this.run.save({ difference: found.map(({ difference }) => difference) });
  }

  /** An update that lands between the two reads looks like a difference, so each gets a second look. */
  private async compareTwice(entity: Entity, keys: string[]): Promise<{ results: Result[]; found: Found[] }> {
    const first = await this.compare(entity, keys);
    if (first.found.length === 0 || this.isOther) return first;
    const doubtful = first.found.map(({ difference }) => difference.key);
    const selected = await entity.selection.among(doubtful);
    const second = await this.compare(
      entity,
      doubtful.filter((key) => selected.has(key)),
    );
    const vanished = doubtful
      .filter((key) => !selected.has(key))
      .map((key): Result => ({ key, entity: entity.name, outcome: 'skipped' }));
    return { results: [...first.results, ...second.results, ...vanished], found: second.found };
  }

  private async compare(entity: Entity, keys: string[]): Promise<{ results: Result[]; found: Found[] }> {
    const [{ ready, failed }, sources] = await Promise.all([
      buildBatch(this.job, entity, keys, this.run.timings),
      this.run.timings.during('compare', async () => this.reader?.read(keys.map(documentId))),
    ]);
    const results = [...failed];
    const found: Found[] = [];
    for (const built of ready) {
      const { key, id } = built.document;
      const stored = sources?.get(id);
      const common = { index: this.index, entity: entity.name, key };
      const fields = stored && this.differences(built, stored);
      if (!stored) found.push({ difference: { kind: 'missing', ...common } });
      else if (!fields) results.push({ key, entity: entity.name, outcome: 'unchanged' });
      else {
        const named = fields.slice(0, MAX_FIELDS_NAMED).map(([path]) => path);
        found.push({
          difference: { kind: 'stale', ...common, fields: named },
          fields,
          empties: built.isEmpty ? stored.entity : undefined,
        });
      }
    }
    return { results, found };
  }

  /** Nothing if the two are the same: for ours exactly, for another program's in the values of each field. */
  private differences({ draft, document }: Ready, stored: StoredDocument): Found['fields'] {
    // Through JSON, as the stored one came.
    const isExact = (): boolean => isDeepStrictEqual(JSON.parse(JSON.stringify(draft.body)), stored.body);
    if (!this.isOther && stored.entity === document.entity && stored.hash === document.hash && isExact())
      return undefined;
    const fields = differingFields(draft.body, stored.body);
    return this.isOther && fields.length === 0 ? undefined : fields;
  }
}
