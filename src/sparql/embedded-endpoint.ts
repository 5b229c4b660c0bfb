import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { OrchestratorError } from '../errors.js';
import type { Contexts } from '../rdf/files.js';
import type { Answer, Endpoint, Format } from './endpoint.js';
import { StoreThread } from './store-thread.js';

/** Oxigraph over RDF files, off the main thread. */
export class EmbeddedEndpoint implements Endpoint {
  readonly label = '(embedded)';
  readonly mayCap = false;
  private thread: StoreThread | undefined;
  version = '';
  /** When the files were first seen to be of that version. */
  versionSince = Number.POSITIVE_INFINITY;
  private digest: { version: string; value: Promise<string> } | undefined;
  private isClosed = false;

  constructor(
    private readonly listFiles: () => string[],
    private readonly contexts: Contexts,
    private readonly timeoutMs: number,
  ) {}

  versionOfFiles(paths = this.listFiles()): string {
    return JSON.stringify(
      paths.map((path) => {
        const stats = statSync(path, { throwIfNoEntry: false });
        return [path, stats?.size, stats?.mtimeMs, stats?.ctimeMs];
      }),
    );
  }

  /** Reads the files again if any was added, removed or changed. */
  async refresh(): Promise<void> {
    if (this.isClosed) throw new OrchestratorError('closed', 'The store is closed.', 'Create a new orchestrator.');
    const paths = this.listFiles();
    const version = this.versionOfFiles(paths);
    if (!this.thread || this.thread.isStopped || version !== this.version) {
      void this.thread?.stop();
      this.thread = new StoreThread({ paths, contexts: this.contexts }, this.timeoutMs);
      if (version !== this.version) this.versionSince = Date.now();
      this.version = version;
    }
    await this.thread.loaded;
  }

  /** Throws if a file is missing, or is known not to load. It reads none, so a run keeps the data that it has. */
  async probe(): Promise<void> {
    if (this.versionOfFiles() === this.version) await Promise.race([this.thread?.loaded, undefined]);
  }

  /** A digest of the loaded files. If they have changed since, one that no other process has. */
  contents(): Promise<string> {
    const { version } = this;
    const read = async (): Promise<string> => {
      const [paths, hash] = [this.listFiles(), createHash('sha256')];
      for (const path of paths) for await (const chunk of createReadStream(path)) hash.update(chunk);
      return this.versionOfFiles() === version ? hash.digest('hex') : randomUUID();
    };
    if (this.digest?.version !== version) this.digest = { version, value: read().catch(() => randomUUID()) };
    return this.digest.value;
  }

  async send(query: string, format: Format): Promise<Answer> {
    for (;;) {
      const body = await this.thread?.ask({ query, format });
      if (body !== undefined) return { body: Buffer.from(body), product: 'oxigraph' };
      await this.refresh();
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.thread?.stop();
  }
}
