import { OrchestratorError } from '../errors.js';
import { isIri } from '../rdf/iri.js';
import type { Row } from '../rdf/terms.js';
import { OWL } from '../rdf/vocabulary.js';
import type { Store } from '../sparql/store.js';
import { compareText, getOrAdd } from '../util/collections.js';
import { irisOf, rowsOf, tryRows, values } from './ask.js';

const MOST_CLASSES = 900;
/** Where the store cannot count all typed resources in time, it counts this many. */
const FALLBACK_ROWS = 100_000;
const VIRTUOSO = 'http://www.openlinksw.com/';
/** What a new Virtuoso database holds, depending on its version. */
const VIRTUOSO_GRAPHS = [
  `${VIRTUOSO}schemas/virtrdf#`,
  'http://www.w3.org/ns/ldp#',
  OWL,
  'http://localhost:8890/sparql',
  'http://localhost:8890/DAV/',
  'urn:core:services:sparql',
  'urn:activitystreams-owl:map',
];

export interface ClassCount {
  iri: string;
  /** Its instances that have an IRI. */
  instances: number;
  blankNodes: number;
  /** The store gave up before it had counted all. */
  isPartial: boolean;
}

const counting = (pattern: string): string =>
  `SELECT ?class ?blank (COUNT(DISTINCT ?s) AS ?n) { ${pattern} BIND(isBlank(?s) AS ?blank) }
   GROUP BY ?class ?blank ORDER BY DESC(?n)`;

function toCounts(rows: Row[], isPartial: boolean): ClassCount[] {
  const counts = new Map<string, ClassCount>();
  for (const row of rows) {
    for (const iri of irisOf([row], 'class')) {
      const count = getOrAdd(counts, iri, () => ({ iri, instances: 0, blankNodes: 0, isPartial }));
      count[/^(?:true|1)$/.test(row.blank?.value ?? '') ? 'blankNodes' : 'instances'] += Number(row.n?.value ?? 0);
    }
  }
  return [...counts.values()];
}

async function count(store: Store, pattern: string): Promise<ClassCount[]> {
  const all = await tryRows(store, counting(pattern), MOST_CLASSES);
  if (all) return toCounts(all, false);
  const first = `{ SELECT ?s ?class { ${pattern} } LIMIT ${FALLBACK_ROWS} }`;
  return toCounts(await rowsOf(store, counting(first), MOST_CLASSES), true);
}

/** The classes of the user's data, the largest first. Throws if none can be indexed. */
export async function countClasses(store: Store): Promise<ClassCount[]> {
  let counts = await count(store, '?s a ?class');
  const isVirtuoso = counts.some(({ iri }) => iri.startsWith(VIRTUOSO));
  if (isVirtuoso) {
    const own = await count(store, `${values('g', VIRTUOSO_GRAPHS)} GRAPH ?g { ?s a ?class }`);
    for (const { iri, instances, blankNodes } of own) {
      const total = counts.find((one) => one.iri === iri);
      if (!total) continue;
      total.instances = Math.max(0, total.instances - instances);
      total.blankNodes = Math.max(0, total.blankNodes - blankNodes);
    }
    counts = counts.filter(({ iri, instances, blankNodes }) => !iri.startsWith(VIRTUOSO) && instances + blankNodes > 0);
  }
  if (counts.some(({ instances }) => instances > 0))
    return counts.sort((a, b) => b.instances - a.instances || compareText(a.iri, b.iri));
  if (counts.length > 0) throw onlyBlankNodes('any class');
  if (!isVirtuoso && (await rowsOf(store, 'SELECT ?s { ?s ?p ?o }', 1)).length === 0) {
    const remedy = 'Give a file that holds triples, or load the data into the store first.';
    throw new OrchestratorError('not_found', 'The data is empty.', remedy);
  }
  throw new OrchestratorError(
    'not_found',
    'Nothing in the data has an rdf:type, so there is no class to offer.',
    'init needs rdf:type, also with --shapes. Add types, or write config.yaml by hand: docs/init.md has one to copy, under "Data without rdf:type".',
  );
}

/** For a class that the list may have missed. */
export async function countClass(store: Store, iri: string): Promise<ClassCount | undefined> {
  return isIri(iri) ? (await count(store, `${values('class', [iri])} ?s a ?class`))[0] : undefined;
}

export function onlyBlankNodes(name: string): OrchestratorError {
  return new OrchestratorError(
    'request_invalid',
    `All instances of ${name} are blank nodes, and a document needs an IRI.`,
    'Give them IRIs, or index a class whose instances link to them: they then appear inside its documents.',
  );
}
