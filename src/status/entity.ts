import type { Backlog } from '../changes/queue.js';
import type { Problem } from '../errors.js';
import type { Standing } from '../runs/standings.js';
import type { EntityStatus, Health } from './api.js';
import type { Contents } from './contents.js';

const BEHIND_MS = 60_000;

export interface EntityFacts {
  name: string;
  index: string;
  standing: Standing;
  /** Of its index, if that can be read. */
  contents?: Contents;
  /** Of its index. */
  backlog: Backlog;
  /** Why its index cannot be read, or its changes are held up. */
  trouble?: Problem;
}

export function lagOf({ since = Infinity }: Backlog): number {
  return Math.max(0, Date.now() - since);
}

export function entityStatus({ name, index, standing, contents, backlog, trouble }: EntityFacts): EntityStatus {
  const { live, lastWrite, failed, stopped, troubledRun } = standing;
  const documents = contents?.documents.get(name);
  const isGone = live && contents && !contents.generations.live;
  const problem = trouble ?? stopped?.problem ?? (isGone ? absenceOf(index) : undefined);
  const facts = {
    ...(documents !== undefined && { documents }),
    ...(live && { lastSuccess: { run: live.run, at: live.at } }),
    ...(lastWrite && { lastWrite }),
    failed,
    ...(problem && { problem }),
    ...(troubledRun && { troubledRun }),
    waiting: backlog.waiting,
    lagMs: lagOf(backlog),
  };
  return { name, index, health: healthOf(facts), ...facts };
}

function absenceOf(index: string): Problem {
  const message = `The index ${index} does not exist: it was deleted, or the last index-all wrote to another.`;
  return { code: 'not_found', message, remedy: 'Run index-all.' };
}

function healthOf(facts: Omit<EntityStatus, 'name' | 'index' | 'health'>): Health {
  if (facts.documents === undefined) return 'unknown';
  if (facts.problem || facts.failed > 0) return 'failing';
  if (facts.documents === 0 && !facts.lastSuccess) return 'unbuilt';
  return facts.lagMs > BEHIND_MS ? 'behind' : 'ok';
}
