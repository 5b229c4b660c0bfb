/** Interpolates between the two nearest values. */
export function percentile(values: number[], percent: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const rank = ((sorted.length - 1) * percent) / 100;
  const [below, above] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  return below + (above - below) * (rank % 1);
}

export const median = (values: number[]) => percentile(values, 50);

export const medianOf = <Key extends string>(runs: Record<Key, number>[], key: Key) =>
  median(runs.map((run) => run[key]));
