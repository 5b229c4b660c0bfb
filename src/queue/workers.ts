import type { Problem } from '../errors.js';
import type { WorkerStatus } from '../status/api.js';
import { differenceOf, fingerprintOf, type Identity } from './identity.js';
import type { Member } from './members.js';

/** Why a worker of some identity gets no batches from the leader, if there is one. */
export function mismatchOf(identity: Identity, members: Member[]): Problem | undefined {
  const leader = members.find((member) => member.leader);
  const difference = leader && differenceOf(identity, leader.identity);
  if (!difference) return undefined;
  const message = `This worker takes no batches: it differs from the leader, ${leader.name}, in ${difference}.`;
  return { code: 'config_differs', message, remedy: 'Restart it with the configuration of the leader.' };
}

export function workersAmong(members: Member[]): WorkerStatus[] {
  return members.flatMap(({ id, name, identity, startedAt, worker }) => {
    const problem = mismatchOf(identity, members);
    return worker
      ? { id, name, fingerprint: fingerprintOf(identity), startedAt, ...worker, ...(problem && { problem }) }
      : [];
  });
}
