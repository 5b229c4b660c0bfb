import type { Report } from '../runs/report.js';
import type { Status } from './api.js';
import type { Ended, Instruments } from './instruments.js';

/** A process that is never asked for its metrics keeps no more runs than this. */
const MOST_UNCOUNTED = 200;

/** Loads the client of Prometheus only when it is needed, which a command never does. */
export class Metrics {
  private uncounted: Ended[] = [];
  private instruments: Promise<Instruments> | undefined;

  constructor(private readonly entities: string[]) {}

  count({ kind, status, options, entities, timings, startedAt, finishedAt }: Report): void {
    this.uncounted.push({ kind, status, options, entities, timings, startedAt, finishedAt });
    if (this.uncounted.length >= MOST_UNCOUNTED) this.caughtUp().catch(() => {});
  }

  async text(status: Status): Promise<string> {
    return (await this.caughtUp()).text(status);
  }

  private async caughtUp(): Promise<Instruments> {
    const ended = this.uncounted;
    this.uncounted = [];
    this.instruments ??= import('./instruments.js').then(({ Instruments }) => new Instruments(this.entities));
    const instruments = await this.instruments;
    for (const one of ended) instruments.count(one);
    return instruments;
  }
}
