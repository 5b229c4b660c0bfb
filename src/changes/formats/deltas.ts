import { DataFactory } from 'n3';
import type { Term } from '../../rdf/terms.js';
import { isObject } from '../../util/json.js';
import { type ChangedQuad, malformed } from '../change.js';

const REMEDY =
  'Send a list of {"inserts": […], "deletes": […]}. Each triple has `subject`, `predicate`, `object` and `graph`, such as {"type": "uri", "value": "https://…"}.';
const RESOURCE = ['uri', 'bnode'];

/** Reads the deltas of a mu stack. Other members, such as `effectiveInserts`, repeat some of the same triples. */
export function readDeltas(deltas: unknown[]): ChangedQuad[] {
  return deltas.flatMap((delta, i) => {
    if (!isObject(delta) || (delta.inserts === undefined && delta.deletes === undefined))
      throw malformed(`[${i}]`, 'expected an object with `inserts` or `deletes`', REMEDY);
    return (['deletes', 'inserts'] as const).flatMap((name) => {
      const triples = delta[name] ?? [];
      if (!Array.isArray(triples)) throw malformed(`[${i}].${name}`, 'expected a list', REMEDY);
      return triples.map((triple, j) => readQuad(triple, `[${i}].${name}[${j}]`, name === 'inserts'));
    });
  });
}

function readQuad(triple: unknown, path: string, isAdded: boolean): ChangedQuad {
  if (!isObject(triple)) throw malformed(path, 'expected a triple', REMEDY);
  const term = (role: string, types: string[]): Term => readTerm(triple[role], `${path}.${role}`, types);
  return {
    subject: term('subject', RESOURCE),
    predicate: term('predicate', ['uri']),
    object: term('object', [...RESOURCE, 'literal', 'typed-literal']),
    graph: triple.graph === undefined || triple.graph === null ? undefined : term('graph', RESOURCE),
    isAdded,
  };
}

function readTerm(term: unknown, path: string, types: string[]): Term {
  if (!isObject(term) || !types.includes(term.type as string))
    throw malformed(path, `expected a term whose \`type\` is ${types.join(' or ')}`, REMEDY);
  const { type, value, datatype } = term;
  const isLiteral = !RESOURCE.includes(type as string);
  if (typeof value !== 'string' && !(isLiteral && ['number', 'boolean'].includes(typeof value)))
    throw malformed(`${path}.value`, 'expected text', REMEDY);
  const text = String(value);
  if (type === 'uri' && !/^[a-z][a-z\d+.-]*:/i.test(text))
    throw malformed(`${path}.value`, 'expected an absolute IRI', REMEDY);
  if (!isLiteral) return type === 'uri' ? DataFactory.namedNode(text) : DataFactory.blankNode(text);
  const language = term['xml:lang'] ?? term.lang;
  const tag = typeof language === 'string' && language ? language : undefined;
  return DataFactory.literal(text, tag ?? (typeof datatype === 'string' ? DataFactory.namedNode(datatype) : undefined));
}
