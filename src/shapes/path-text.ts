import type { Site } from '../config/site.js';
import { isIri } from '../rdf/iri.js';
import { USUAL_PREFIXES } from '../rdf/vocabulary.js';
import { type Ast, parseQuery } from '../sparql/syntax.js';
import { interned, suggest } from '../util/text.js';
import type { Path } from './path.js';

const REMEDY = 'Write a property such as skos:prefLabel or <https://…>, or a path of properties with /, | and ^.';

/** A property or a SPARQL path from the configuration. It may use the usual prefixes and those of the shapes. */
export function parsePath(text: string, declared: ReadonlyMap<string, string>, site: Site): Path {
  const prefixes = new Map([...Object.entries(USUAL_PREFIXES), ...declared]);
  const written = /^\w+:\/\//.test(text) ? `<${text}>` : text;
  for (const [, prefix = ''] of written.replace(/<[^>]*>/g, ' ').matchAll(/(?<![^\s/|^(])([\p{L}\p{N}_.-]*):/gu)) {
    if (prefixes.has(prefix)) continue;
    const remedy = `Declare it in the shapes, or write the full IRI. ${suggest(prefix, [...prefixes.keys()], 'prefixes')}`;
    throw site.error(`the prefix "${prefix}:" is not known.`, remedy);
  }
  const prologue = [...prefixes].map(([prefix, iri]) => (isIri(iri) ? `PREFIX ${prefix}: <${iri}> ` : '')).join('');
  const query = parseQuery(`${prologue} ASK { ?s ${written} ?o }`);
  const [pattern, second] = 'where' in query ? (query.where?.patterns ?? []) : [];
  const [triple, another] = pattern?.subType === 'bgp' ? (pattern.triples as Ast.TripleNesting[]) : [];
  const invalid = (): never => {
    throw site.error(`"${text}" is not a property or a path.`, REMEDY);
  };
  const read = (path: Ast.Path | Ast.Term, isInverse: boolean): Path => {
    if (path.subType === 'namedNode' && isIri(path.value))
      return { type: 'step', predicate: interned(path.value), isInverse };
    if (path.subType === '^') return read(path.items[0], !isInverse);
    if (path.subType !== '/' && path.subType !== '|') return invalid();
    const parts = path.items.map((item) => read(item, isInverse));
    return { type: path.subType, parts: isInverse && path.subType === '/' ? parts.toReversed() : parts };
  };
  return triple && !second && !another ? read(triple.predicate, false) : invalid();
}
