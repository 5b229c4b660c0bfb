import type { SearchServer } from '../../elasticsearch/client.js';
import { distinct } from '../../util/collections.js';
import type { Index, IndexDefinition, Reader, SearchResult, Target, TargetSearch } from '../target.js';
import { mergeResults, wordsOf } from '../text.js';
import { compileBlueprint } from './blueprint.js';
import { ElasticsearchGeneration } from './generation.js';
import { ElasticsearchIndex } from './index.js';
import { searchIndex } from './search.js';
import { readLive } from './swap.js';

/** Elasticsearch 8 and 9, and OpenSearch. */
export class ElasticsearchTarget implements Target {
  readonly #server: SearchServer;

  constructor(server: SearchServer) {
    this.#server = server;
  }

  index(definition: IndexDefinition): Index {
    return new ElasticsearchIndex(this.#server, compileBlueprint(definition), definition.fingerprint);
  }

  async reader(name: string): Promise<Reader | undefined> {
    const found = await readLive(this.#server, name);
    return found && new ElasticsearchGeneration(this.#server, found.name, {});
  }

  async search(request: TargetSearch): Promise<SearchResult> {
    const words = wordsOf(request.text);
    const searches = distinct(request.indices).map((index) => searchIndex(this.#server, index, words, request));
    return mergeResults(await Promise.all(searches), request.limit);
  }

  close(): Promise<void> {
    return this.#server.close();
  }
}
