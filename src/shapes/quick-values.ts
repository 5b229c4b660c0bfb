import type { Graph } from '../rdf/graph.js';
import { datatypeOf } from '../rdf/literals.js';
import type { Term } from '../rdf/terms.js';
import { RDF_TYPE, RDFS, SH, XSD } from '../rdf/vocabulary.js';
import { BOUNDS, baseId, baseType } from './base-types.js';
import type { Shapes } from './shapes.js';

/** True if a value certainly meets a constraint. */
export type ValueTest = (value: Term, graph: Graph) => boolean;
type Compile = (argument: Term, shape: Term, shapes: Shapes) => ValueTest | undefined;

const ZONE = String.raw`(?:Z|[+-]\d\d:\d\d)?`;
const DAY = String.raw`\d{4}-\d\d-\d\d`;
const TIME = String.raw`\d\d:\d\d:\d\d(?:\.\d+)?`;
const DECIMAL = String.raw`[+-]?\d+(?:\.\d+)?`;
/** The usual spellings of XSD's types. Each is within what the full check accepts. */
const SPELLINGS = new Map(
  Object.entries({
    integer: String.raw`[+-]?\d+`,
    decimal: DECIMAL,
    double: String.raw`${DECIMAL}(?:[eE][+-]?\d+)?`,
    float: String.raw`${DECIMAL}(?:[eE][+-]?\d+)?`,
    boolean: 'true|false|0|1',
    date: DAY + ZONE,
    dateTime: `${DAY}T${TIME}${ZONE}`,
    time: TIME + ZONE,
    gYear: String.raw`\d{4}${ZONE}`,
    gYearMonth: String.raw`\d{4}-\d\d${ZONE}`,
    duration: String.raw`P(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?)?`,
    anyURI: String.raw`[^\ufffe\uffff]*`,
    hexBinary: '(?:[0-9a-fA-F]{2})*',
    language: '[a-zA-Z]{1,8}(?:-[a-zA-Z0-9]{1,8})*',
    normalizedString: String.raw`[^\n\r\t]*`,
    token: String.raw`\S+(?: \S+)*`,
  }).map(([name, pattern]) => [XSD + name, new RegExp(`^(?:${pattern})$`)]),
);
/** The only datatype outside XSD whose spelling the full check tests. */
const CSVW_JSON = 'http://www.w3.org/ns/csvw#JSON';
const NODE_KINDS = new Map(
  Object.entries({
    IRI: ['NamedNode'],
    BlankNode: ['BlankNode'],
    Literal: ['Literal'],
    BlankNodeOrIRI: ['BlankNode', 'NamedNode'],
    BlankNodeOrLiteral: ['BlankNode', 'Literal'],
    IRIOrLiteral: ['NamedNode', 'Literal'],
  }).map(([name, kinds]) => [SH + name, kinds]),
);
const SUBCLASS_OF = `${RDFS}subClassOf`;

/** An integer or a decimal. Anything else is `NaN`, which fails every comparison. */
function numberOf(term: Term): number {
  const datatype = term.termType === 'Literal' ? baseType(datatypeOf(term)) : '';
  const isNumber = datatype === `${XSD}integer` || datatype === `${XSD}decimal`;
  return isNumber && SPELLINGS.get(datatype)?.test(term.value) ? Number(term.value) : Number.NaN;
}

function comparing(holds: (value: number, limit: number) => boolean): Compile {
  return (argument) => {
    const limit = numberOf(argument);
    return (value) => holds(numberOf(value), limit);
  };
}

const hasDatatype: Compile = ({ id, termType }) => {
  const base = baseType(id);
  const spelling = SPELLINGS.get(base);
  const isFree = base === `${XSD}string` || !(base.startsWith(XSD) || base === CSVW_JSON);
  if (termType !== 'NamedNode' || !(spelling || isFree)) return undefined;
  const [side, bound = 0] = BOUNDS[id] ?? [];
  return (value) => {
    if (value.termType !== 'Literal') return false;
    const datatype = datatypeOf(value);
    if ((datatype !== base && baseType(datatype) !== base) || spelling?.test(value.value) === false) return false;
    return !side || (side === 'minInclusive' ? Number(value.value) >= bound : Number(value.value) <= bound);
  };
};

const hasClass: Compile = ({ id, termType }, _shape, shapes) => {
  if (termType !== 'NamedNode') return undefined;
  const subclasses = shapes.subclassesOf(id);
  return (value, graph) => {
    const types = graph.objects(value, RDF_TYPE);
    if (types.some((type) => subclasses.has(type.id))) return true;
    // The data may hold a part of the hierarchy.
    const reached = new Map(types.map((type) => [type.id, type]));
    for (const type of reached.values()) {
      for (const source of [graph, shapes.graph])
        for (const parent of source.objects(type, SUBCLASS_OF)) reached.set(parent.id, parent);
    }
    return reached.has(id);
  };
};

const matchesPattern: Compile = (pattern, shape, { graph }) => {
  const [flags, otherFlags] = graph.objects(shape, `${SH}flags`);
  if (otherFlags) return undefined;
  const expression = new RegExp(pattern.value, flags?.value);
  // Unlike `test`, `search` keeps no position from one value to the next.
  return (value) => value.termType !== 'BlankNode' && value.value.search(expression) >= 0;
};

/** The constraints that are about one value at a time and name no shape, by their parameters. */
export const VALUE_TESTS: ReadonlyMap<string, Compile> = new Map(
  Object.entries<Compile>({
    datatype: hasDatatype,
    class: hasClass,
    pattern: matchesPattern,
    nodeKind: ({ id }) => {
      const kinds = NODE_KINDS.get(id);
      return kinds && ((value) => kinds.includes(value.termType));
    },
    in: (list, shape, { graph }) => {
      const allowed = new Set(graph.list(list)?.map(baseId));
      return graph.objects(shape, `${SH}in`).length === 1 ? (value) => allowed.has(baseId(value)) : undefined;
    },
    languageIn: (list, _shape, { graph }) => {
      const ranges = graph.list(list)?.map(({ value }) => value);
      if (!ranges) return undefined;
      return (value) => {
        const language = value.termType === 'Literal' ? value.language : '';
        return language !== '' && ranges.some((range) => language.startsWith(range));
      };
    },
    minLength: (limit) => (value) => value.termType !== 'BlankNode' && value.value.length >= Number(limit.value),
    maxLength: (limit) => (value) => value.termType !== 'BlankNode' && value.value.length <= Number(limit.value),
    minInclusive: comparing((value, limit) => value - limit >= 0),
    minExclusive: comparing((value, limit) => value - limit > 0),
    maxInclusive: comparing((value, limit) => value - limit <= 0),
    maxExclusive: comparing((value, limit) => value - limit < 0),
  }),
);
