import { DataFactory, Parser } from 'n3';
import type { Row, Term, Triple } from '../../rdf/terms.js';
import { PLACEHOLDER } from '../../templates/template.js';
import { interned } from '../../util/text.js';
import { type Ast, selectLike, variable, variablesIn } from '../syntax.js';
import { mentionsUri, RESERVED, withUri } from './form.js';

/*
 * A CONSTRUCT for several URIs would merge their graphs, and one document would show another's triples. So the store
 * is asked for the solutions, which carry their URI, and the template is filled in here (SPARQL 1.1, section 16.2).
 */

export function asSelect(query: Ast.QueryConstruct): Ast.QuerySelect {
  const names = variablesIn(query.template);
  const variables = (names.length > 0 ? names : [`${RESERVED}none`]).map(variable);
  return { ...selectLike(query, variables, query.where, query.solutionModifiers), values: query.values };
}

/** For one URI, a function from a row and its number to a term. */
type TermMaker = (uri: string) => (row: Row, rowNumber: number) => Term | undefined;

export function compileConstructTemplate(query: Ast.QueryConstruct): (rows: Row[], uri: string) => Triple[] {
  const bases = query.context.map(({ value }) => `BASE <${value.value}> `).join('');
  const resolve = (iri: string): string =>
    bases ? (new Parser().parse(`${bases} <${iri}> <urn:p> <urn:o> .`)[0]?.subject.value ?? iri) : iri;

  function constant(term: Ast.TermIri | Ast.TermLiteral, uri: string): Term {
    const value = withUri(term.value, uri);
    if (term.subType === 'namedNode') return DataFactory.namedNode(resolve(value));
    const tag = term.langOrIri;
    return DataFactory.literal(value, typeof tag === 'object' ? DataFactory.namedNode(constant(tag, uri).value) : tag);
  }

  function maker(term: Ast.Term): TermMaker {
    if (term.subType === 'variable') {
      const name = interned(term.value);
      return () => (row) => row[name];
    }
    if (term.subType === 'blankNode') return () => (_, n) => DataFactory.blankNode(`${RESERVED}${term.label}_${n}`);
    const fixed = mentionsUri(term) ? undefined : constant(term, PLACEHOLDER);
    return (uri) => {
      const made = fixed ?? constant(term, uri);
      return () => made;
    };
  }

  const patterns = (query.template.triples as Ast.TripleNesting[]).map(
    ({ subject, predicate, object }) =>
      [maker(subject as Ast.Term), maker(predicate as Ast.Term), maker(object as Ast.Term)] as const,
  );
  return (rows, uri) => {
    const triples: Triple[] = [];
    for (const makers of patterns) {
      const [subjectOf, predicateOf, objectOf] = [makers[0](uri), makers[1](uri), makers[2](uri)];
      rows.forEach((row, n) => {
        const subject = subjectOf(row, n);
        const predicate = predicateOf(row, n);
        const object = objectOf(row, n);
        if (object && subject && subject.termType !== 'Literal' && predicate?.termType === 'NamedNode') {
          triples.push({ subject, predicate, object });
        }
      });
    }
    return triples;
  };
}
