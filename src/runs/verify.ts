import type { VerifyOptions } from '../api.js';
import { documentId } from '../documents/document.js';
import { OrchestratorError } from '../errors.js';
import type { Generation, Reader } from '../targets/target.js';
import type { Found } from './comparison.js';
import { dispatch } from './dispatch.js';
import { checkRemovals } from './guards.js';
import { asWriter, type IndexJob, inBatches } from './job.js';
import { type KeySet, withKeySet } from './key-set.js';
import type { Run } from './run.js';
import { FOREIGN, LEAVING, type Survey, takeStock } from './survey.js';
import { Writer } from './writer.js';

const TO_REPAIR = '\nrepair';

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
  await inBatches(job, keys, TO_REPAIR, async (batch) => run.record(await run.step(() => writer.syncAnywhere(batch))));
  await inBatches(job, keys, LEAVING, async (batch) => run.record(await run.step(() => writer.sync(batch))));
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
    const { run, job, index, reader, isOther } = this;
    for (const entity of job.scope) {
      await inBatches(job, keys, entity.name, async (batch) => {
        const task = { kind: 'compare' as const, entity: entity.name, keys: batch, reader, isOther };
        const { results, found } = await run.step(() => dispatch(run, job, () => task));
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
}
