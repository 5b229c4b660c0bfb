import { datatypeOf } from '../rdf/literals.js';
import type { Term } from '../rdf/terms.js';
import { RDF, RDF_FIRST, RDF_REST, RDF_TYPE, XSD_STRING } from '../rdf/vocabulary.js';
import { distinct, groupBy } from '../util/collections.js';
import {
  DASH,
  iris,
  isTrue,
  lists,
  maxCount,
  nodeKinds,
  nodeShapesOf,
  type ShapeSource,
  values,
} from './constraints.js';
import { commonForm, type Form, formOfDatatype, LOOSE } from './form.js';
import type { Candidate, Property, Range } from './node-shape.js';
import { type Path, readPath, toSparql } from './path.js';

/** The ways in which a path ends at the members of a list. */
const MEMBERS = [`(<${RDF_REST}>)* <${RDF_FIRST}>`, `<${RDF_FIRST}>`];

interface PropertyShape {
  term: Term;
  path: Path;
  /** It stands under `sh:or` or `sh:xone`, so it need not hold. */
  isAlternative: boolean;
}

/** The properties that some node shapes give a node together. Property shapes with the same path merge. */
export function readProperties(source: ShapeSource, shapes: readonly Term[]): Property[] {
  const declared = propertyShapes(source, shapes).map((shape) => ({ ...shape, list: listOf(shape.path) }));
  const byPath = groupBy(declared, ({ list, path }) => toSparql(list ?? path));
  // Types are always written, as `@type`.
  byPath.delete(`<${RDF_TYPE}>`);
  return [...byPath.values()].flatMap((group): Property[] => {
    const { list, path } = group[0] as (typeof group)[number];
    const certain = group.filter((shape) => !shape.isAlternative && !shape.list).map(({ term }) => term);
    const alternatives = group.filter((shape) => shape.isAlternative && !shape.list).map(({ term }) => term);
    if (maxCount(source, certain) === 0) return [];
    const members = [...group.filter((shape) => shape.list).map(({ term }) => term), ...memberShapes(source, certain)];
    if (members.length > 0 || namesList(source, certain)) {
      const range = readRange(source, members);
      // A language map would lose the order.
      const form = range.form.kind === 'language_map' ? LOOSE : range.form;
      return [{ ...range, form, path: list ?? path, isSingle: false, isList: true }];
    }
    const cases = alternatives.length > 0 ? alternatives.map((term) => [...certain, term]) : [certain];
    const range = anyOf(cases.map((terms) => readRange(source, terms)));
    const isSingle = cases.every((terms) => maxCount(source, terms) === 1 || isTrue(source, terms, 'uniqueLang'));
    return [{ ...range, path, isSingle, isList: false }];
  });
}

/** Some shapes and all that they include through `sh:node` and `sh:and`. */
function withIncluded(source: ShapeSource, shapes: readonly Term[]): Term[] {
  const found = new Map(shapes.map((shape) => [shape.id, shape]));
  for (const shape of found.values()) {
    for (const part of [...nodeShapesOf(source, shape), ...lists(source, [shape], 'and').flat()])
      found.set(part.id, part);
  }
  return [...found.values()].filter((shape) => source.isActive(shape));
}

function propertyShapes(source: ShapeSource, shapes: readonly Term[], within: Term[] = []): PropertyShape[] {
  const isAlternative = within.length > 0;
  const found: PropertyShape[] = [];
  const hasPath = (shape: Term): boolean => values(source, [shape], 'path').length > 0;
  const pending = new Map(shapes.map((shape) => [shape.id, shape]));
  // Not `withIncluded`: the `sh:node` of a property shape speaks of its values, not of this node.
  for (const term of pending.values()) {
    if (!source.isActive(term) || within.some(({ id }) => id === term.id)) continue;
    const path = readPath(source.graph, term);
    if (path) {
      found.push({ term, path, isAlternative });
      continue;
    }
    // Published shapes, those of DCAT-AP among them, name property shapes that they never define.
    const parts = [...values(source, [term], 'property').filter(hasPath), ...nodeShapesOf(source, term)];
    for (const part of [...parts, ...lists(source, [term], 'and').flat()]) pending.set(part.id, part);
    found.push(...propertyShapes(source, lists(source, [term], 'or', 'xone').flat(), [...within, term]));
  }
  return found;
}

/** For a path that ends at the members of a list, the path to that list. */
function listOf(path: Path): Path | undefined {
  if (path.type !== '/' || path.parts.length < 3 || path.parts.slice(-2).map(toSparql).join(' ') !== MEMBERS[0])
    return undefined;
  return path.parts.length === 3 ? path.parts[0] : { type: '/', parts: path.parts.slice(0, -2) };
}

function namesList(source: ShapeSource, shapes: Term[]): boolean {
  const named = [...values(source, shapes, 'class'), ...values(source, shapes, 'node')];
  return named.some(({ id }) => id === `${RDF}List` || id === `${DASH}ListShape`);
}

function memberShapes(source: ShapeSource, shapes: Term[]): Term[] {
  const ofValue = propertyShapes(source, [...values(source, shapes, 'node'), ...values(source, shapes, 'property')]);
  const onMembers = ofValue.filter(({ path }) =>
    MEMBERS.includes((path.type === '/' ? path.parts : [path]).map(toSparql).join(' ')),
  );
  return [...values(source, shapes, 'memberShape'), ...onMembers.map(({ term }) => term)];
}

/** What shapes that all hold say of a value. */
function readRange(source: ShapeSource, given: Term[], within: Term[] = []): Range & { classes: string[] } {
  const shapes = withIncluded(source, given).filter((shape) => !within.some(({ id }) => id === shape.id));
  const [datatype] = iris(source, shapes, 'datatype');
  const classes = iris(source, shapes, 'class');
  const kinds = nodeKinds(source, shapes);
  const languages = lists(source, shapes, 'languageIn').flatMap((tags) => tags.map(({ value }) => value.toLowerCase()));
  const range = (form: Form, candidates: Candidate[] = []): Range & { classes: string[] } => {
    const mayBeList =
      namesList(source, shapes) || (form.kind === 'loose' && kinds.every((kind) => kind.includes('BlankNode')));
    return { form, candidates, languages, classes, mayBeList };
  };

  if (languages.length > 0 || isTrue(source, shapes, 'uniqueLang')) return range({ kind: 'language_map' });
  if (datatype) return range(formOfDatatype(datatype));

  // A shape that gives the value properties: one that `sh:node` names, or one without a path that has them itself.
  const isPathless = (shape: Term): boolean => values(source, [shape], 'path').length === 0;
  const nested = given.flatMap((shape) =>
    isPathless(shape) ? [shape] : [...values(source, [shape], 'node'), ...values(source, [shape], 'property')],
  );
  if (propertyShapes(source, nested).length > 0) return range({ kind: 'node' }, [{ shape: source.merge(nested) }]);
  const ofClass = classes.flatMap((name) => source.shapesOfClass(name));
  if (ofClass.length > 0) return range({ kind: 'node' }, [{ shape: source.merge(ofClass) }]);

  const [alternatives] = lists(source, shapes, 'or', 'xone');
  if (alternatives) {
    const ranges = alternatives
      .map((alternative) => readRange(source, [alternative], [...within, ...shapes]))
      .map((one) => {
        // Among alternatives, the shape of a class is only for nodes of that class.
        const types =
          one.classes.length > 0 ? new Set(one.classes.flatMap((name) => [...source.subclassesOf(name)])) : undefined;
        return {
          ...one,
          candidates: one.candidates.map((candidate) => ({ ...candidate, types: candidate.types ?? types })),
        };
      });
    const any = anyOf(ranges);
    if (any.form.kind !== 'loose' || any.candidates.length > 0 || kinds.length + classes.length === 0)
      return { ...any, classes };
  }
  if (classes.length > 0) return range({ kind: 'node' }, source.byOwnTypes());
  const [allowed] = lists(source, shapes, 'in');
  if (allowed) return { ...anyOf(allowed.map((term) => range(formOfTerm(term)))), classes };
  const named = values(source, given, 'node');
  if (named.length > 0 && !kinds.some((kind) => kind.includes('Literal')))
    return range({ kind: 'node' }, [{ shape: source.merge(named) }]);
  if (kinds.includes('IRI')) return range({ kind: 'iri' });
  return kinds.some((kind) => !kind.includes('Literal')) ? range({ kind: 'node' }, source.byOwnTypes()) : range(LOOSE);
}

function formOfTerm(term: Term): Form {
  return term.termType === 'Literal' ? formOfDatatype(datatypeOf(term)) : { kind: 'iri' };
}

/** What is known of a value that fits any one of some ranges. */
function anyOf(ranges: Range[]): Range {
  const forms = ranges.map(({ form }) => form);
  const isText = forms.every(({ kind, datatype }) => kind === 'language_map' || datatype === XSD_STRING);
  return {
    form: (isText && forms.find(({ kind }) => kind === 'language_map')) || commonForm(forms),
    languages: distinct(ranges.flatMap(({ languages }) => languages)),
    candidates: ranges.flatMap(({ candidates }) => candidates),
    mayBeList: ranges.some(({ mayBeList }) => mayBeList),
  };
}
