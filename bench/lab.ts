import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { type Server, type ServerName, startServer } from '../test/servers/index.js';
import { replaceData, streamIntoOxigraph } from '../test/servers/load.js';
import { atExit, remove } from '../test/servers/process.js';
import { progress } from './format.js';
import type { HttpStore, Options } from './options.js';

/** The servers and the scratch folder of one benchmark. Each thing is started, made or loaded when first needed. */
export class Lab {
  readonly folder = mkdtempSync(join(tmpdir(), 'bench-'));
  private readonly servers = new Map<ServerName, Promise<Server>>();
  private readonly contents = new Map<string, string>();
  private readonly made = new Map<string, unknown>();

  constructor(readonly options: Options) {
    atExit(() => remove(this.folder));
  }

  once<Value>(key: string, make: () => Value): Value {
    if (!this.made.has(key)) this.made.set(key, make());
    return this.made.get(key) as Value;
  }

  server(name: ServerName): Promise<Server> {
    const server = this.servers.get(name) ?? startServer(name);
    this.servers.set(name, server);
    return server;
  }

  /** Calls `load` unless `place` holds `file` already. */
  async fill(place: string, file: string, load: () => Promise<void>): Promise<void> {
    if (this.contents.get(place) === file) return;
    this.forget(place);
    progress(`loading ${relative(this.folder, file)} into ${place}`);
    await load();
    this.contents.set(place, file);
  }

  /** Notes that the data in `place` has been changed. */
  forget(place: string): void {
    this.contents.delete(place);
  }

  /** A store that holds just this file: N-Triples or, for Oxigraph, Turtle. */
  async storeWith(name: HttpStore, file: string): Promise<Server> {
    const server = await this.server(name);
    await this.fill(name, file, () =>
      name === 'oxigraph'
        ? streamIntoOxigraph(server.url, file, file.endsWith('.ttl') ? 'text/turtle' : undefined)
        : replaceData(name, server.url, readFileSync(file, 'utf8')),
    );
    return server;
  }

  async stop(name: ServerName): Promise<void> {
    const server = await this.servers.get(name)?.catch(() => undefined);
    this.servers.delete(name);
    this.forget(name);
    await server?.stop();
  }

  async close(): Promise<void> {
    await Promise.all([...this.servers.keys()].map((name) => this.stop(name)));
  }
}
