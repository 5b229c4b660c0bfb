import type { Sample } from './report.js';

const MAX_SAMPLES = 60;
const FIRST_INTERVAL_MS = 250;

/** How far a run was over time. When the list is full, every second sample goes and the interval doubles. */
export class Samples {
  private kept: Sample[] = [{ ms: 0, done: 0 }];
  /** Newer than those, but too soon after them to stay. */
  private latest: Sample | undefined;
  private intervalMs = FIRST_INTERVAL_MS;

  note(sample: Sample): void {
    const sinceMs = sample.ms - (this.kept.at(-1) as Sample).ms;
    this.latest = sample;
    if (sinceMs < this.intervalMs) return;
    this.kept.push(sample);
    if (this.kept.length < MAX_SAMPLES) return;
    this.kept = this.kept.filter((_, i) => i % 2 === 0);
    this.intervalMs = (this.kept.at(-1) as Sample).ms / (this.kept.length - 1);
  }

  toJSON(): Sample[] {
    const { kept, latest } = this;
    return latest ? [...kept.filter(({ ms }) => ms < latest.ms), latest] : kept;
  }
}
