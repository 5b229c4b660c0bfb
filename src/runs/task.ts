import type { Entity } from '../pipeline/entity.js';
import type { Reader } from '../targets/target.js';
import { BatchWriter, type OwnedKeys, type WriteOptions, type Written } from './batch-writer.js';
import type { Workplace } from './build.js';
import { type Compared, Comparison } from './comparison.js';

/** All that the work on one batch has to know of its run, so that any process can do it. */
export type Task =
  | ({ kind: 'write'; entity: string; options: WriteOptions; version: number } & OwnedKeys)
  | { kind: 'sync'; keys: string[]; options: WriteOptions; version: number }
  | { kind: 'compare'; entity: string; keys: string[]; reader?: Reader; isOther: boolean };

export type Done<Of extends Task = Task> = Of extends { kind: 'compare' } ? Compared : Written;

export function perform(task: Task, place: Workplace): Promise<Done> {
  if (task.kind === 'sync') return new BatchWriter(place, task.options, task.version).sync(task.keys);
  const entity = place.plan.entities.find(({ name }) => name === task.entity) as Entity;
  return task.kind === 'write'
    ? new BatchWriter(place, task.options, task.version).write(entity, task)
    : new Comparison(place, task.reader, task.isOther).compare(entity, task.keys);
}
