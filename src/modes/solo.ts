import { join, resolve } from 'node:path';
import type { RunHistory } from '../api.js';
import type { Changes } from '../changes/changes.js';
import { Feeds } from '../changes/feeds/feeds.js';
import { OrchestratorError } from '../errors.js';
import { RUNS_FORMAT } from '../runs/format.js';
import { History } from '../runs/history.js';
import { FolderPresence } from '../runs/presence.js';
import { DRAIN_MS } from '../runs/run.js';
import { Database } from '../storage/database.js';
import { Engine } from './engine.js';
import { changesOf, type Mode, type Orders, type Surroundings } from './mode.js';

/** This process does all that it is asked, and records it in the state folder. */
export class Solo implements Mode {
  readonly history: History;
  readonly changes: Changes;
  readonly runs: RunHistory;
  readonly orders: Orders;
  private readonly database: Database;
  private readonly presence: FolderPresence;
  private readonly engine: Engine;
  private readonly feeds: Feeds;

  constructor(private readonly surroundings: Surroundings) {
    const { loaded, loadFeeds } = surroundings.parts;
    const stateDir = resolve(loaded.config.state_dir);
    const database = new Database(join(stateDir, 'runs.sqlite'), RUNS_FORMAT);
    const presence = new FolderPresence(stateDir);
    this.history = new History(database, presence, loaded.config.indexing.orchestrator.keep_runs);
    this.changes = changesOf(surroundings, {
      history: this.history,
      wake: () => this.engine.wake(),
      holdUps: () => this.engine.holdUps(),
    });
    this.engine = new Engine(surroundings, { database, presence, changes: this.changes });
    this.feeds = new Feeds(loadFeeds, this.changes, surroundings.logger);
    [this.database, this.presence, this.runs, this.orders] = [database, presence, this.engine.runs, this.engine.orders];
  }

  async around(): ReturnType<Mode['around']> {
    return { feeds: this.feeds.statuses };
  }

  async follow(): Promise<void> {
    this.changes.start();
    await this.changes.makeUpForOthers();
    await this.feeds.start();
  }

  async work(): Promise<void> {
    const remedy = 'Set `queue.url` to a Valkey or Redis server, here and for `serve`.';
    throw new OrchestratorError(
      'config_invalid',
      'A worker takes its batches from a queue, and there is none.',
      remedy,
    );
  }

  async close(): Promise<void> {
    const stopped = this.engine.stop(DRAIN_MS);
    const drained = Promise.all([this.feeds.stop(), this.changes.close(stopped.then(({ ended }) => ended))]);
    await stopped;
    await this.surroundings.parts.close();
    await drained;
    await this.database.close();
    this.presence.close();
  }
}
