export const TIMED_STEPS = [
  'select',
  'survey',
  'trace',
  'collect',
  'label',
  'shape',
  'validate',
  'seal',
  'compare',
  'write',
  'swap',
] as const;
export type TimedStep = (typeof TIMED_STEPS)[number];

/** Milliseconds, waiting included. Batches overlap, so the sum can exceed the length of the run. */
export interface TimeSpent {
  steps: Partial<Record<TimedStep, number>>;
  /** By the facet's name or file. */
  facets: Record<string, number>;
}

/** Adds up where the time of a run goes. */
export class Timings {
  private readonly steps = new Map<string, number>();
  private readonly facets = new Map<string, number>();

  static sum(first: TimeSpent, second?: TimeSpent): TimeSpent {
    const total = new Timings();
    for (const part of [first, second]) if (part) total.include(part);
    return total.toJSON();
  }

  /** Adds what another process has spent. */
  include({ steps, facets }: TimeSpent): void {
    for (const [name, ms] of Object.entries(steps)) this.steps.set(name, (this.steps.get(name) ?? 0) + ms);
    for (const [name, ms] of Object.entries(facets)) this.facets.set(name, (this.facets.get(name) ?? 0) + ms);
  }

  /** `since` is a reading of `performance.now()`, as is the result. */
  addFacet(name: string, since: number): number {
    return add(this.facets, name, since);
  }

  async during<T>(step: TimedStep, work: () => Promise<T>): Promise<T> {
    const since = performance.now();
    return work().finally(() => add(this.steps, step, since));
  }

  of<T>(step: TimedStep, work: () => T): T {
    const since = performance.now();
    const result = work();
    add(this.steps, step, since);
    return result;
  }

  toJSON(): TimeSpent {
    const rounded = (times: Map<string, number>): Record<string, number> =>
      Object.fromEntries([...times].map(([name, ms]) => [name, Math.round(ms)]));
    return { steps: rounded(this.steps), facets: rounded(this.facets) };
  }
}

function add(times: Map<string, number>, name: string, since: number): number {
  const now = performance.now();
  times.set(name, (times.get(name) ?? 0) + now - since);
  return now;
}
