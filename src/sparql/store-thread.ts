import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { messageOf, OrchestratorError } from '../errors.js';
import { excerpt } from '../util/text.js';
import type { WorkerInput, WorkerReply, WorkerRequest } from './embedded-worker.js';

interface Waiter {
  resolve(body: string | undefined): void;
  reject(error: OrchestratorError): void;
}

/** One load of the files into Oxigraph, on a thread that answers queries in order. */
export class StoreThread {
  readonly loaded: Promise<unknown>;
  isStopped = false;
  private readonly worker: Worker;
  private readonly waiting: Waiter[] = [];
  private isLoading = true;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    input: WorkerInput,
    private readonly timeoutMs: number,
  ) {
    const script = createRequire(import.meta.url).resolve('#store-worker');
    // The host's own flags, such as --input-type or --eval, would keep the thread from starting.
    this.worker = new Worker(script, { workerData: input, execArgv: [], resourceLimits: { stackSizeMb: 16 } });
    this.loaded = new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
    this.worker.on('message', (reply: WorkerReply) => this.receive(reply));
    this.worker.on('error', (error) => this.stop(refused(`it stopped: ${messageOf(error)}`)));
  }

  /** Gives `undefined` if the thread stopped before it reached this query. */
  ask(request: WorkerRequest): Promise<string | undefined> {
    if (this.isStopped) return Promise.resolve(undefined);
    return new Promise((resolve, reject) => {
      this.worker.postMessage(request);
      if (this.waiting.push({ resolve, reject }) === 1) this.watch();
    });
  }

  /** `error` goes to the query that is being answered. */
  async stop(error?: OrchestratorError): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    if (error) this.waiting.shift()?.reject(error);
    for (const waiter of this.waiting.splice(0)) waiter.resolve(undefined);
    await this.worker.terminate();
  }

  private receive(reply: WorkerReply): void {
    if ('loadProblem' in reply) {
      const { code, message, remedy, file, line } = reply.loadProblem;
      void this.stop(Object.assign(new OrchestratorError(code, message, remedy), { file, line }));
      return;
    }
    const waiter = this.waiting.shift();
    if ('body' in reply) waiter?.resolve(reply.body);
    else waiter?.reject(refused(excerpt(reply.refusal)));
    this.isLoading = false;
    this.watch();
  }

  /** Oxigraph cannot be interrupted, so a query that takes too long costs the thread. An idle one lets Node exit. */
  private watch(): void {
    clearTimeout(this.timer);
    if (this.isLoading || this.isStopped) return;
    this.worker.unref();
    if (this.waiting.length === 0) return;
    const late = (): Promise<void> => this.stop(refused(`no answer in ${this.timeoutMs} ms (\`read_timeout\`)`));
    this.timer = setTimeout(late, this.timeoutMs);
  }
}

function refused(cause: string): OrchestratorError {
  const remedy = 'Correct or simplify the query; `preview` shows it.';
  return new OrchestratorError('store_refused', `The embedded store could not answer a query: ${cause}.`, remedy);
}
