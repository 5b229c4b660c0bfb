import type { StartedRun } from '../api.js';
import { OrchestratorError } from '../errors.js';
import type { Orders } from '../modes/mode.js';
import type { Report } from '../runs/report.js';
import { differenceOf, type Identity } from './identity.js';

export const ORDERS = 'orders';

export interface Order {
  name: keyof Orders;
  args: unknown[];
  identity: Identity;
}

/** A single update is saved only at its end, so its report comes with the answer. */
export type Started = { id: string; report?: Report }[];

/** `Orders` whose every call goes through one function. */
export function ordersThrough(send: (name: keyof Orders, args: unknown[]) => Promise<StartedRun[]>): Orders {
  const one =
    (name: keyof Orders) =>
    async (...args: unknown[]): Promise<StartedRun> =>
      (await send(name, args))[0] as StartedRun;
  return {
    indexAll: one('indexAll'),
    indexOne: one('indexOne'),
    verify: one('verify'),
    retry: one('retry'),
    promote: one('promote'),
    rollback: one('rollback'),
    interrupted: () => send('interrupted', []),
  };
}

export async function carryOut(orders: Orders, name: keyof Orders, args: unknown[]): Promise<StartedRun[]> {
  return [await (orders[name] as (...args: unknown[]) => Promise<StartedRun | StartedRun[]>)(...args)].flat();
}

/** Whoever asks for a run expects it to follow their own configuration. */
export function requireSame({ name, identity }: Order, leader: Identity): void {
  const difference = differenceOf(identity, leader);
  if (!difference || name === 'interrupted') return;
  throw new OrchestratorError(
    'config_differs',
    `The process that leads this queue, and would do the run, differs from this one in ${difference}.`,
    'Restart the replicas with this configuration first. If they serve another project, set another `queue.prefix`.',
  );
}
