import type { Parts } from '../assembly.js';
import { type Server, serversOf } from '../check/probes.js';
import type { Readiness, ServerStatus } from './api.js';
import { Reading } from './reading.js';

export type Probed = Pick<Server, 'name' | 'address' | 'code' | 'probe'>;

/** Whether the stores, the queue and the target answer. */
export class Servers {
  readonly target: Probed;
  readonly queue: Probed | undefined;
  private readonly readings: Map<Probed, Reading<void>>;

  constructor(parts: Parts) {
    const all: Probed[] = serversOf(parts);
    if (!parts.server) {
      const probe = async (): Promise<void> => void (await parts.plans[0]?.index.live());
      all.push({ name: 'index', address: 'The embedded index', code: 'target_unavailable', probe });
    }
    this.target = all.at(-1) as Probed;
    this.queue = all.find(({ code }) => code === 'queue_unavailable');
    this.readings = new Map(all.map((server) => [server, new Reading(server, server.probe)]));
  }

  /** `version` is that of `Reading.get`. */
  async readiness(version?: string): Promise<Readiness> {
    const servers = await Promise.all([...this.readings.keys()].map((server) => this.statusOf(server, version)));
    return { ready: servers.every(({ ok }) => ok), servers };
  }

  async statusOf(server: Probed, version?: string): Promise<ServerStatus> {
    const error = await this.readings.get(server)?.get(version);
    return { name: server.name, ok: !error, ...(error && { error: error.toJSON() }) };
  }
}
