import { setTimeout as sleep } from 'node:timers/promises';
import type { Worker } from 'bullmq';
import { Timings } from '../documents/timings.js';
import { OrchestratorError, Outage } from '../errors.js';
import type { Surroundings } from '../modes/mode.js';
import type { IndexPlan } from '../pipeline/index-plan.js';
import { BATCHES_IN_FLIGHT } from '../runs/job.js';
import { DRAIN_MS } from '../runs/run.js';
import { perform } from '../runs/task.js';
import type { Reader } from '../targets/target.js';
import { briefly, ownTurn } from '../util/concurrency.js';
import { answering } from './calls.js';
import { type Batch, type BatchAnswer, batchesOf } from './crew.js';
import type { Identity } from './identity.js';
import type { Link } from './link.js';
import type { Doings, Member } from './members.js';
import { resultToWire, withReaders } from './wire.js';
import { mismatchOf } from './workers.js';

/** A worker that cannot reach a server fails fast, and would otherwise take most of the batches. */
const OUTAGE_PAUSE_MS = 1000;

/** Does batches for whichever process leads. It keeps nothing that outlasts one. */
export class BatchWorker {
  readonly doings: NonNullable<Doings['worker']> = { slots: BATCHES_IN_FLIGHT, busy: 0, documents: 0 };
  private readonly worker: Worker;
  /** The generations that the batches of the latest run have named. */
  private known = { effort: '', readers: new Map<string, Reader>() };
  private lastComplaint: string | undefined;

  constructor(
    private readonly surroundings: Surroundings,
    private readonly link: Link,
    private readonly identity: Identity,
  ) {
    this.worker = answering<Batch, BatchAnswer>(
      link,
      batchesOf(identity),
      BATCHES_IN_FLIGHT,
      async (batch, confirm) => {
        this.doings.busy++;
        try {
          return await this.do(batch, confirm);
        } catch (error) {
          if (!(error instanceof Outage)) throw error;
          await sleep(OUTAGE_PAUSE_MS);
          // The leader has reached it, so the address is right.
          throw Object.assign(error, { hasAnswered: true });
        } finally {
          this.doings.busy--;
        }
      },
    );
  }

  /** Says so if the leader's batches go past this worker. */
  lookAt(members: Member[]): void {
    const error = mismatchOf(this.identity, members);
    if (error && error.message !== this.lastComplaint)
      this.surroundings.logger?.warn({ error }, 'worker takes no batches');
    this.lastComplaint = error?.message;
  }

  async close(): Promise<void> {
    const closed = this.worker.close();
    if (this.link.isUp) await briefly(closed, DRAIN_MS);
    await this.link.leave(Promise.resolve(), this.worker);
  }

  private async do({ index, task, effort, data }: Batch, confirm: () => Promise<void>): Promise<BatchAnswer> {
    const { plans, stores, loaded } = this.surroundings.parts;
    const isFirst = effort !== this.known.effort;
    if (isFirst) this.known = { effort, readers: new Map() };
    await stores.refresh({ forgetCaps: isFirst });
    if ((await stores.contents()) !== data) {
      if (isFirst)
        this.surroundings.logger?.warn({}, "worker declines batches: its RDF files differ from the leader's");
      return 'declined';
    }
    const plan = plans.find((one) => one.index.name === index) as IndexPlan;
    const timings = new Timings();
    const { max_document_bytes: maxDocumentBytes } = loaded.config.indexing.orchestrator;
    const own = await withReaders(task, ({ name }, isOther) => this.reader(plan, name, isOther));
    const { results, ...done } = await perform(own, { plan, maxDocumentBytes, timings, confirm, giveWay: ownTurn });
    this.doings.documents += task.keys.length;
    return { done, results: results.map(resultToWire), timings: timings.toJSON() };
  }

  private async reader({ index }: IndexPlan, name: string, isOther: boolean): Promise<Reader> {
    const { readers } = this.known;
    const reader =
      readers.get(name) ??
      (isOther
        ? await this.surroundings.parts.target.reader(name)
        : (await index.generations()).find(({ generation }) => generation.name === name)?.generation);
    if (!reader) throw new OrchestratorError('target_refused', `The index ${name} is gone.`, 'Run index-all again.');
    readers.set(name, reader);
    return reader;
  }
}
