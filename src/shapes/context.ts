import { OrchestratorError } from '../errors.js';
import { XSD_STRING } from '../rdf/vocabulary.js';
import { groupBy } from '../util/collections.js';
import type { Json, JsonObject } from '../util/json.js';
import type { Field, FieldModel, Position } from './model.js';

/** Every document carries the context, so it may not dwarf them. */
const MAX_TERMS = 5000;

/**
 * The JSON-LD context of an index. A key that means one thing everywhere is defined once. A key whose meaning depends
 * on its position is defined in the scoped context of each key that leads to it.
 */
export function buildContext(model: FieldModel): JsonObject {
  const byKey = groupBy(
    model.positions.flatMap(({ fields }) => fields),
    ({ key }) => key,
  );
  const varying = new Set<string>();
  const localFields = (position?: Position): Field[] => position?.fields.filter(({ key }) => varying.has(key)) ?? [];
  const meaning = (field: Field): string =>
    JSON.stringify([
      plainTerm(field),
      field.child && localFields(field.child).length > 0 ? model.positions.indexOf(field.child) : null,
    ]);
  // A key also varies if it leads to positions that need different scoped contexts.
  for (let before = -1; before < varying.size; ) {
    before = varying.size;
    for (const [key, fields] of byKey) if (new Set(fields.map(meaning)).size > 1) varying.add(key);
  }

  let terms = 0;
  function define(field: Field, owner: Position | undefined, depth: number): [string, Json] {
    if (++terms > MAX_TERMS) {
      const remedy = "Lower the entity's `max_depth`, or name a URL with `context:`.";
      throw new OrchestratorError('shape_invalid', `The shapes need a context of over ${MAX_TERMS} terms.`, remedy);
    }
    const term = plainTerm(field);
    // A scoped context carries on downwards, so a link within one position needs none.
    const local = field.child === owner || depth >= model.maxDepth ? [] : localFields(field.child);
    if (!term) return [field.key, null];
    if (local.length > 0)
      term['@context'] = Object.fromEntries(local.map((inner) => define(inner, field.child, depth + 1)));
    return [field.key, Object.keys(term).length === 1 ? (term['@id'] ?? term) : term];
  }

  return Object.fromEntries([
    ['@version', 1.1],
    ...[...model.classes].map(([iri, word]) => [word, iri]),
    ...[...byKey].filter(([key]) => !varying.has(key)).map(([, [field]]) => define(field as Field, undefined, 0)),
    ...localFields(model.root).map((field) => define(field, model.root, 0)),
  ]);
}

/** A path of several steps is no triple, so JSON-LD is told to pass over its key. */
function plainTerm({ path, form, isList }: Field): JsonObject | null {
  if (path.type !== 'step') return null;
  const type = form.kind === 'iri' ? '@id' : form.datatype === XSD_STRING ? undefined : form.datatype;
  const container = isList ? '@list' : form.kind === 'language_map' && '@language';
  if (path.isInverse)
    return container || form.datatype ? null : { '@reverse': path.predicate, ...(type && { '@type': type }) };
  return { '@id': path.predicate, ...(type && { '@type': type }), ...(container && { '@container': container }) };
}
