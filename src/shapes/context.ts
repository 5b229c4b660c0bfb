import { XSD_STRING } from '../rdf/vocabulary.js';
import { groupBy } from '../util/collections.js';
import type { Json, JsonObject } from '../util/json.js';
import type { Field, Position } from './field.js';

export interface Contexts {
  root: JsonObject;
  /** For the few fields that need it, the `@context` to write in each of their nodes. */
  embedded: Map<Field, JsonObject>;
}

/**
 * The JSON-LD context of an index. A key that means one thing everywhere is defined once. A key whose meaning varies
 * is defined anew on entering its position: by a scoped context on the key that leads there, or, if that key varies
 * too, in the node. Nesting scoped contexts instead would grow exponentially, and `jsonld` misreads a key that
 * redefines itself. Only the positions that `fields:` names, which are a finite tree, do nest.
 */
export function buildContexts(model: {
  root: Position;
  positions: Position[];
  classes: Map<string, string>;
}): Contexts {
  const byKey = groupBy(
    model.positions.flatMap(({ fields }) => fields),
    ({ key }) => key,
  );
  const varying = new Set<string>();
  const localTerms = (position?: Position): JsonObject | undefined => {
    const fields = position?.fields.filter(({ key }) => varying.has(key)) ?? [];
    return fields.length > 0 ? Object.fromEntries(fields.map((field) => [field.key, local(field)])) : undefined;
  };
  const nests = ({ key, child }: Field): boolean =>
    child?.adjustment !== undefined && !child.fields.some((inner) => inner.key === key);
  const local = (field: Field): Json => define(field, nests(field) ? localTerms(field.child) : undefined);
  for (let before = -1; before < varying.size; ) {
    before = varying.size;
    for (const [key, fields] of byKey) {
      const meanings = fields.map((field) => JSON.stringify([define(field), localTerms(field.child)]));
      if (new Set(meanings).size > 1) varying.add(key);
    }
  }

  const embedded = new Map<Field, JsonObject>();
  for (const position of model.positions) {
    for (const field of position.fields) {
      const terms = varying.has(field.key) && field.child !== position && !nests(field) && localTerms(field.child);
      if (terms) embedded.set(field, terms);
    }
  }
  const constant = [...byKey].flatMap(([key, [field]]) =>
    field && !varying.has(key) ? [[key, define(field, localTerms(field.child))]] : [],
  );
  const classes = [...model.classes].map(([iri, word]) => [word, iri]);
  return {
    root: { '@version': 1.1, ...Object.fromEntries([...classes, ...constant]), ...localTerms(model.root) },
    embedded,
  };
}

function define(field: Field, scoped?: JsonObject): Json {
  const term = plainTerm(field);
  if (term && scoped) return { ...term, '@context': scoped };
  return term && Object.keys(term).length === 1 ? (term['@id'] ?? term) : term;
}

/** A path of several steps is no triple and a geometry is no node, so JSON-LD is told to pass over its key. */
function plainTerm({ path, form, isList }: Field): JsonObject | null {
  if (path.type !== 'step' || form.kind.startsWith('geo_')) return null;
  const type = form.kind === 'iri' ? '@id' : form.datatype === XSD_STRING ? undefined : form.datatype;
  const container = isList ? '@list' : form.kind === 'language_map' && '@language';
  if (path.isInverse)
    return container || form.datatype ? null : { '@reverse': path.predicate, ...(type && { '@type': type }) };
  return { '@id': path.predicate, ...(type && { '@type': type }), ...(container && { '@container': container }) };
}
