import type { SearchServer } from '../../elasticsearch/client.js';
import type { Index, IndexDefinition, Reader, Target } from '../target.js';
import { ElasticsearchGeneration } from './generation.js';
import { ElasticsearchIndex } from './index.js';
import { readLive } from './swap.js';

/** Elasticsearch 8 and 9, and OpenSearch. */
export class ElasticsearchTarget implements Target {
  readonly #server: SearchServer;

  constructor(server: SearchServer) {
    this.#server = server;
  }

  index(definition: IndexDefinition): Index {
    return new ElasticsearchIndex(this.#server, definition);
  }

  async reader(name: string): Promise<Reader | undefined> {
    const found = await readLive(this.#server, name);
    return found && new ElasticsearchGeneration(this.#server, found.name, {});
  }

  close(): Promise<void> {
    return this.#server.close();
  }
}
