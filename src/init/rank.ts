import { OWL, RDF, RDFS, SH, USUAL_PREFIXES } from '../rdf/vocabulary.js';
import type { Store } from '../sparql/store.js';
import { tryRows, values } from './ask.js';
import type { ClassCount } from './classes.js';
import { spreadInstances } from './instances.js';

const { dcat, skos } = USUAL_PREFIXES;
/** These describe or wrap the data, and nobody's search is for them. */
const ABOUT_DATA = [
  RDF,
  RDFS,
  OWL,
  SH,
  'http://rdfs.org/ns/void#',
  'http://www.w3.org/ns/sparql-service-description#',
  `${dcat}Catalog`,
  `${skos}ConceptScheme`,
  `${skos}Collection`,
];
/** A whole has at most this many parts on average. What links to more is a container, such as a catalogue. */
const MOST_PARTS = 20;
const PART_WEIGHT = 1 / (MOST_PARTS + 1);
const MOST_EXAMINED = 8;
const PROBED_INSTANCES = 40;

export interface RankedClass extends ClassCount {
  /** The class whose instances link to most of this one's. */
  partOf?: string;
}

function weightOf(iri: string): number {
  // An ontology is searched for its classes.
  if (iri === `${OWL}Class` || iri === `${RDFS}Class`) return 0.1;
  return ABOUT_DATA.some((start) => iri.startsWith(start)) ? 0.001 : 1;
}

const scoreOf = ({ iri, instances, partOf }: RankedClass): number =>
  instances * weightOf(iri) * (partOf ? PART_WEIGHT : 1);

async function wholeOf(store: Store, part: ClassCount, classes: ClassCount[]): Promise<string | undefined> {
  const wholes = classes.filter(
    ({ iri, instances }) => iri !== part.iri && weightOf(iri) === 1 && instances * MOST_PARTS >= part.instances,
  );
  if (wholes.length === 0) return undefined;
  const probed = await spreadInstances(store, part, PROBED_INSTANCES);
  const query = `SELECT ?class (COUNT(DISTINCT ?part) AS ?n) {
      ${values('part', probed)} ?whole ?p ?part . ?whole a ?class FILTER NOT EXISTS { ?whole a <${part.iri}> }
    } GROUP BY ?class ORDER BY DESC(?n) ?class`;
  const rows = (await tryRows(store, query, 100)) ?? [];
  return rows.find((row) => Number(row.n?.value) * 2 > probed.length && wholes.some(({ iri }) => iri === row.class?.id))
    ?.class?.id;
}

/** Puts first the class that a search is most likely for: the largest that is not mostly a part of another. */
export async function rankClasses(store: Store, classes: ClassCount[]): Promise<RankedClass[]> {
  const ranked: RankedClass[] = classes.map((one) => ({ ...one }));
  const examined = new Set<RankedClass>();
  for (;;) {
    // Being a part only lowers a score, so none but the best needs a closer look.
    const [best] = ranked.sort((a, b) => scoreOf(b) - scoreOf(a));
    if (!best || examined.has(best) || examined.size === MOST_EXAMINED) break;
    examined.add(best);
    best.partOf = await wholeOf(store, best, classes);
  }
  const [first, ...rest] = ranked;
  return first ? [first, ...rest.sort((a, b) => b.instances - a.instances)] : [];
}
