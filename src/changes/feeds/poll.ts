import type { PollConfig } from '../../config/schema.js';
import { OrchestratorError } from '../../errors.js';
import { isIri } from '../../rdf/iri.js';
import type { Row } from '../../rdf/terms.js';
import { XSD } from '../../rdf/vocabulary.js';
import { checkQuery } from '../../sparql/queries.js';
import { keysInPages, rowsIfFew } from '../../sparql/selection.js';
import type { Store } from '../../sparql/store.js';
import { asSubquery, canBeSubquery, group, print, selectLike, variable } from '../../sparql/syntax.js';
import { fixedTemplate, type Template } from '../../templates/template.js';
import { chunks, distinct } from '../../util/collections.js';
import { pause } from '../../util/concurrency.js';
import type { Feed, FeedContext } from './feed.js';

/** So many stamps are remembered. Past that, each poll within the overlap reports them all. */
const MOST_STAMPS = 100_000;
const URIS_AT_ONCE = 5000;
/** A stamp without a time zone may be behind UTC by this much. */
const WIDEST_ZONE_MS = 14 * 3_600_000;

/** Asks for the resources whose stamp is later than the last poll, less the overlap. */
export async function pollFeed(template: Template, store: Store, config: PollConfig): Promise<Feed> {
  const { every, overlap } = config;
  const { tree, variables } = await checkQuery(template, 'select', { store });
  if (!tree || !canBeSubquery(tree) || !variables.includes('uri') || !variables.includes('modified')) {
    const remedy = 'Write SPARQL 1.1 such as SELECT ?uri ?modified { ?uri dcterms:modified ?modified }.';
    throw new OrchestratorError('query_invalid', 'A poll has to select ?uri and ?modified.', remedy, {
      file: template.file,
    });
  }
  const whole = print(selectLike(tree, ['uri', 'modified'].map(variable), group(group(asSubquery(tree)))));

  function querySince(time: number): string {
    const stamp = `"${new Date(time).toISOString()}"^^<${XSD}dateTime>`;
    const day = new Date(time - WIDEST_ZONE_MS).toISOString().slice(0, 10);
    // Only a time with its zone compares alike in all stores. Any other stamp counts for its whole day.
    const isExact = `DATATYPE(?modified) = <${XSD}dateTime> && REGEX(STR(?modified), "(Z|[+-][0-9]{2}:[0-9]{2})$")`;
    const filter = `FILTER(STR(?modified) >= "${day}") FILTER(IF(${isExact}, ?modified >= ${stamp}, true))`;
    return `${whole.slice(0, whole.lastIndexOf('}'))} ${filter} }`;
  }

  /** `seen` counts the polls that have given each stamp. Gives the same for this poll. */
  async function poll(query: string, seen: Map<string, number>, { accept }: FeedContext): Promise<Map<string, number>> {
    const report = async (uris: string[]): Promise<void> => {
      for (const some of chunks(distinct(uris).filter(isIri), URIS_AT_ONCE))
        await accept([{ uris: some, graphs: [], quads: [] }]);
    };
    const rows = await rowsIfFew(store, query, MOST_STAMPS);
    if (!rows) {
      for await (const keys of keysInPages(store, fixedTemplate(template.file, query), 'uri')) await report(keys);
      return new Map();
    }
    const idOf = ({ uri, modified }: Row): string => `${uri?.id} ${modified?.value}`;
    // A second edit may have the same stamp: within the second, or for a date, all day.
    const isNews = (row: Row): boolean => (seen.get(idOf(row)) ?? 0) < 2 || !/T\d\d:/.test(row.modified?.value ?? '');
    await report(rows.filter(isNews).map(({ uri }) => (uri?.termType === 'NamedNode' ? uri.value : '')));
    return new Map(rows.map((row) => [idOf(row), (seen.get(idOf(row)) ?? 0) + 1]));
  }

  return {
    // The name keys the cursor, so it must not depend on where the project lies.
    name: `poll of ${config.query}${config.store ? ` on ${config.store}` : ''}`,
    async run(context) {
      const { signal, cursor, isWell } = context;
      const saved = await cursor.read();
      let last = typeof saved === 'number' ? saved : ((await context.lastBuild()) ?? Date.now());
      await cursor.save(last);
      for (let seen = new Map<string, number>(); ; await pause(every, signal)) {
        const began = Date.now();
        seen = await poll(querySince(Math.min(last, began) - overlap), seen, context);
        last = began;
        await cursor.save(last);
        isWell();
      }
    },
  };
}
