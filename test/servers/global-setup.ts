import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { parseServerName, type Server, type ServerName, serverNames, startServer } from './index.js';
import { LANES } from './lane-count.js';
import { remove } from './process.js';

export type Availability = { url: string } | { reason: string };

declare module 'vitest' {
  interface ProvidedContext {
    /** The servers of each lane, and a folder for their locks. */
    lanes?: { servers: Record<ServerName, Availability>[]; folder: string };
  }
}

/** Their suites keep apart by name. */
const FOR_ALL_LANES: ServerName[] = ['kafka', 'valkey', 'elasticsearch9'];

export const underCi = process.env.CI === 'true';

function wantedServers(): ServerName[] {
  const list = underCi ? undefined : process.env.TEST_SERVERS;
  return list?.match(/[^\s,]+/g)?.map(parseServerName) ?? serverNames;
}

/** Starts the servers once for all live suites. One that does not start is left to the suites that need it. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const wanted = wantedServers();
  const running: Server[] = [];
  const began = Date.now();

  async function start(name: ServerName): Promise<Availability> {
    if (!wanted.includes(name)) return { reason: 'TEST_SERVERS leaves it out' };
    try {
      const server = await startServer(name);
      running.push(server);
      console.log(`${name}: ${server.url} after ${Math.round((Date.now() - began) / 1000)} s`);
      return { url: server.url };
    } catch (error) {
      const { message } = error as Error;
      console.warn(`${name}: ${message}`);
      return { reason: message.replace(/\n.*/s, '') };
    }
  }

  const common = new Map(FOR_ALL_LANES.map((name) => [name, start(name)]));
  const startLane = async () =>
    Object.fromEntries(
      await Promise.all(serverNames.map(async (name) => [name, await (common.get(name) ?? start(name))])),
    );
  const folder = mkdtempSync(join(tmpdir(), 'test-lanes-'));
  project.provide('lanes', { servers: await Promise.all(Array.from({ length: LANES }, startLane)), folder });
  return async () => {
    remove(folder);
    await Promise.all(running.map((server) => server.stop()));
  };
}
