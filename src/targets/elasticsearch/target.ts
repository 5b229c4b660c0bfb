import type { SearchServer } from '../../elasticsearch/client.js';
import { distinct } from '../../util/collections.js';
import type { Index, IndexDefinition, SearchResult, Target, TargetSearch } from '../target.js';
import { mergeResults, wordsOf } from '../text.js';
import { compileBlueprint } from './blueprint.js';
import { ElasticsearchIndex } from './index.js';
import { searchIndex } from './search.js';

/** Elasticsearch 8 and 9, and OpenSearch. */
export class ElasticsearchTarget implements Target {
  readonly #server: SearchServer;

  constructor(server: SearchServer) {
    this.#server = server;
  }

  index(definition: IndexDefinition): Index {
    return new ElasticsearchIndex(this.#server, compileBlueprint(definition));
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
