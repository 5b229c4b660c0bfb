import { chunks } from '../../src/util/collections.js';
import { updateData } from '../../test/servers/load.js';
import { spreadDataset } from '../catalog/expected.js';

const TITLE = '<http://purl.org/dc/terms/title>';
const NAME = '<http://xmlns.com/foaf/0.1/name>';
const PUBLISHER = '<http://purl.org/dc/terms/publisher>';
const SUBJECTS_AT_ONCE = 500;

/** One value of a resource, replaced by a word that nothing else has. The triples are N-Triples lines. */
export interface Edit {
  uri: string;
  word: string;
  removed: string[];
  added: string;
}

/** Edits the catalog in Oxigraph, and can undo that. */
export class Editor {
  /** The last edit of each dataset. */
  readonly titles = new Map<string, Edit>();
  /** For each edited resource, the triples that it had at first and the one that stands in their place. */
  private readonly edited = new Map<string, { original: string[]; current: string }>();
  private words = 0;
  private datasets = 0;

  constructor(
    private readonly url: string,
    private readonly count: number,
  ) {}

  /** Changes the English titles of the next datasets in a round through the catalog, each at most once. */
  async retitle(amount: number): Promise<Edit[]> {
    const uris = Array.from({ length: amount }, () => spreadDataset(++this.datasets, this.count));
    const edits = await this.replace([...new Set(uris)], TITLE, 'en');
    for (const edit of edits) this.titles.set(edit.uri, edit);
    return edits;
  }

  /** A resource without a name gets one. */
  rename(uris: string[]): Promise<Edit[]> {
    return this.replace(uris, NAME, '');
  }

  /** Those with the most datasets come first. */
  async publishers(): Promise<{ uri: string; datasets: number }[]> {
    const rows = await this.select(
      `SELECT ?uri (COUNT(*) AS ?n) { ?dataset ${PUBLISHER} ?uri } GROUP BY ?uri ORDER BY DESC(?n) ?uri`,
    );
    return rows.map(({ uri, n }) => ({ uri: uri.value, datasets: Number(n.value) }));
  }

  async datasetsOf(publisher: string): Promise<string[]> {
    return (await this.select(`SELECT ?uri { ?uri ${PUBLISHER} <${publisher}> }`)).map(({ uri }) => uri.value);
  }

  async restore(): Promise<void> {
    for (const some of chunks([...this.edited.values()], SUBJECTS_AT_ONCE)) {
      await this.update(
        some.map(({ current }) => current),
        some.flatMap(({ original }) => original),
      );
    }
  }

  private async replace(uris: string[], predicate: string, language: string): Promise<Edit[]> {
    const triple = (uri: string, value: string) =>
      `<${uri}> ${predicate} ${JSON.stringify(value)}${language && `@${language}`} .`;
    const edits: Edit[] = [];
    for (const some of chunks(uris, SUBJECTS_AT_ONCE)) {
      const values = some.map((uri) => `<${uri}>`).join(' ');
      const rows = await this.select(
        `SELECT ?uri ?old { VALUES ?uri { ${values} } ?uri ${predicate} ?old FILTER(LANG(?old) = "${language}") }`,
      );
      const made = some.map((uri): Edit => {
        const word = `edit${++this.words}`;
        const removed = rows.filter((row) => row.uri.value === uri).map(({ old }) => triple(uri, old.value));
        return { uri, word, removed, added: triple(uri, word) };
      });
      await this.update(
        made.flatMap(({ removed }) => removed),
        made.map(({ added }) => added),
      );
      for (const { uri, removed, added } of made)
        this.edited.set(uri, { original: this.edited.get(uri)?.original ?? removed, current: added });
      edits.push(...made);
    }
    return edits;
  }

  private update(removed: string[], added: string[]): Promise<void> {
    const update = `DELETE DATA { ${removed.join('\n')} }; INSERT DATA { ${added.join('\n')} }`;
    return updateData('oxigraph', this.url, update);
  }

  private async select(query: string): Promise<Record<string, { value: string }>[]> {
    const headers = { accept: 'application/sparql-results+json' };
    const response = await fetch(this.url, { method: 'POST', headers, body: new URLSearchParams({ query }) });
    if (!response.ok) throw new Error(`Oxigraph answered ${response.status}: ${await response.text()}`);
    return ((await response.json()) as any).results.bindings;
  }
}
