import { XSD } from '../rdf/vocabulary.js';
import { distinct } from '../util/collections.js';
import type { Json } from '../util/json.js';
import type { Build } from './offline.js';
import type { Case } from './read.js';
import type { Rewrite, TypedValue } from './sample-store.js';

/** Extensions that are written as standard triple patterns, so that another store takes them and matches nothing. */
const VENDOR_TERMS =
  /<(bif:|tag:stardog:api:|https?:\/\/(jena\.apache\.org|www\.ontotext\.com|www\.bigdata\.com|www\.openrdf\.org\/contrib|aws\.amazon\.com\/neptune|www\.openlinksw\.com\/schemas?\/(bif|sparql))\b)[^<>\s]*>/;

/** Where a result may differ from that of the real servers. They matter also to a case that passes. */
export function notesOn(one: Case, build: Build): string[] {
  const facets = build.facetsLeftOut.map(
    (name) =>
      `The facet "${name}" is left out: it needs a search server or a program. Give its value under \`facets\`.`,
  );
  const skipped = build.warnings.flatMap(({ code, message, detail }) =>
    code === 'facet_skipped' ? `${message} ${detail}` : [],
  );
  return distinct([
    ...facets,
    ...skipped,
    ...onStores(one, build),
    ...onGraphs(build),
    ...onDialects(build),
    ...onLiterals(build),
  ]);
}

function onStores({ samples }: Case, { stores }: Build): string[] {
  return [...stores]
    .filter(([name, { wasAsked }]) => wasAsked && !samples.has(name))
    .map(([name]) =>
      name === undefined
        ? 'The default store was asked, and is empty. Give it `data` or `turtle`, outside `stores`.'
        : `The store "${name}" was asked, and is empty. Give it \`data\` or \`turtle\` under \`stores\`.`,
    );
}

function onGraphs({ candidates, entity, stores }: Build): string[] {
  return candidates.flatMap(({ name, dependencies: { graphs } }) => {
    if (!graphs || (entity ?? name) !== name) return [];
    if (![...stores.values()].some((store) => store.wasAsked && store.hasTriplesOutsideGraphs())) return [];
    return `The entity "${name}" sees only its \`graphs\`, and some of the data is in no graph. Write it as TriG: <${graphs[0]}> { … }`;
  });
}

function onDialects({ queries, candidates, entity }: Build): string[] {
  const asked = entity
    ? queries
    : candidates.map(({ selection: { query } }) => ({ name: query.name, query: query.text }));
  return asked.flatMap(({ name, query }) => {
    const term = VENDOR_TERMS.exec(query)?.[0];
    return term ? `${name} names ${term}, a vendor's extension. In the embedded store its patterns match nothing.` : [];
  });
}

/** Only the rewrites that the document shows: as a JSON number, 28.0 is 28 from any store. */
function onLiterals({ document, stores }: Build): string[] {
  const texts = new Set(textsIn(document ?? null));
  const isShown = ({ written, stored }: Rewrite): boolean =>
    texts.has(stored.value) && (written.value !== stored.value || texts.has(stored.datatype));
  const print = ({ value, datatype }: TypedValue): string => `"${value}"^^${datatype.replace(XSD, 'xsd:')}`;
  return [...stores.values()]
    .flatMap((store) => (document && store.wasAsked ? store.rewrites().filter(isShown) : []))
    .map(
      ({ written, stored }) =>
        `The embedded store gives ${print(written)} back as ${print(stored)}. Another store may not.`,
    );
}

function textsIn(value: Json): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
