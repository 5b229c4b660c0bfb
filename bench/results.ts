import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { number, type Row, table } from './format.js';
import type { Options, PartName } from './options.js';

/** What a part gives: its table, what the reader of it has to know, and the measurements behind it. */
export interface Outcome {
  rows: Row[];
  note: string;
  figures: any;
}

export interface Result extends Outcome {
  date: string;
  machine: string;
  count: number;
  rounds: number;
  seconds: number;
}

export function readResults(file: string): Partial<Record<PartName, Result>> {
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
}

export function saveResult({ results, count, rounds }: Options, name: PartName, outcome: Outcome, seconds: number) {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node.js ${process.versions.node}`;
  const result: Result = { date: new Date().toISOString(), machine, count, rounds, seconds, ...outcome };
  writeFileSync(results, `${JSON.stringify({ ...readResults(results), [name]: result }, null, 2)}\n`);
  return result;
}

export function formatResult(name: string, { rows, note, machine, seconds }: Result): string {
  return `## ${name}\n\n${table(rows)}\n\n${note}\nMeasured in ${number(seconds)} s on ${machine}.\n`;
}
