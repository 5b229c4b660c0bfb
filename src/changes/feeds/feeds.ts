import type { FeedStatus, Logger } from '../../api.js';
import { asError, hasCode, OrchestratorError } from '../../errors.js';
import { pause, untilAborted } from '../../util/concurrency.js';
import type { Changes } from '../changes.js';
import type { Feed, FeedContext } from './feed.js';

const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [500, 30_000];
const FULL_PAUSE_MS = 1000;

/** Keeps the configured feeds running. */
export class Feeds {
  readonly statuses: FeedStatus[] = [];
  private readonly stopping = new AbortController();
  private loading: Promise<Promise<void>[]> | undefined;

  constructor(
    private readonly load: () => Promise<Feed[]>,
    private readonly changes: Changes,
    private readonly logger?: Logger,
  ) {}

  async start(): Promise<void> {
    this.loading ??= this.load().then((feeds) => feeds.map((feed) => this.keepRunning(feed)));
    await this.loading;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all((await this.loading?.catch(() => [])) ?? []);
  }

  private async keepRunning(feed: Feed): Promise<void> {
    const { signal } = this.stopping;
    const status: FeedStatus = { name: feed.name };
    this.statuses.push(status);
    let pauseMs = FIRST_PAUSE_MS;
    const context = this.contextFor(feed, () => {
      status.error = undefined;
      pauseMs = FIRST_PAUSE_MS;
    });
    while (!signal.aborted) {
      try {
        await feed.run(context);
      } catch (thrown) {
        if (signal.aborted) return;
        const error = asError(thrown).toJSON();
        if (error.message !== status.error?.message) this.logger?.warn({ feed: feed.name, error }, 'feed failed');
        status.error = error;
      }
      await pause(pauseMs, signal).catch(() => {});
      pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS);
    }
  }

  private contextFor({ name }: Feed, isWell: () => void): FeedContext {
    const { changes } = this;
    const { signal } = this.stopping;
    const whenThereIsRoom = async <T>(add: () => Promise<T>): Promise<T> => {
      for (; ; await pause(FULL_PAUSE_MS, signal)) {
        try {
          return await untilAborted(add(), signal);
        } catch (error) {
          if (!hasCode(error, 'busy')) throw error;
        }
      }
    };
    return {
      signal,
      isWell,
      async apply(some) {
        let report = await whenThereIsRoom(() => changes.accept(some, true));
        while (!report.finishedAt) {
          if (report.error?.code === 'closed')
            throw new OrchestratorError('closed', report.error.message, report.error.remedy);
          report = await untilAborted(changes.outcome(report), signal);
        }
      },
      accept: async (some) => void (await whenThereIsRoom(() => changes.accept(some, false))),
      pass: (entities) => whenThereIsRoom(() => changes.acceptPass(entities)),
      lastBuild: () => changes.lastBuild(),
      cursor: { read: () => changes.queue.readCursor(name), save: (value) => changes.queue.saveCursor(name, value) },
      warn: (fields, message) => this.logger?.warn({ feed: name, ...fields }, message),
    };
  }
}
