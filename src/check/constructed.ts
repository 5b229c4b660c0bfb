import type { EntityFiles } from '../pipeline/entity-files.js';
import { RDF_TYPE } from '../rdf/vocabulary.js';
import { compileConstruct } from '../sparql/queries.js';
import type { Store } from '../sparql/store.js';
import { type Ast, parseQuery } from '../sparql/syntax.js';
import { distinct } from '../util/collections.js';
import { type TermKind, termsOfTriples } from './terms.js';

/**
 * The classes and properties that an entity's own CONSTRUCT makes. Its shapes describe these, which the store need not
 * have. Those that it computes are learnt by running it on a sample.
 */
export async function constructedTerms(
  files: EntityFiles,
  store: Store,
  sample: string[],
): Promise<Record<TermKind, string[]>> {
  const construct = await files.ownConstruct();
  if (!construct) return { class: [], property: [] };
  const query = parseQuery(construct.example);
  const written = 'template' in query ? (query.template.triples as Ast.TripleNesting[]) : undefined;
  const terms = termsOfTriples(written ?? []);
  if (!written || written.some(isComputed)) {
    const compiled = await compileConstruct(construct, { store, graphs: files.config.graphs, batch: false });
    for (const triples of await compiled.run(sample))
      for (const { predicate, object } of Array.isArray(triples) ? triples : [])
        terms.push(predicate.value === RDF_TYPE ? [object.value, 'class'] : [predicate.value, 'property']);
  }
  const ofKind = (wanted: TermKind): string[] => distinct(terms.flatMap(([iri, kind]) => (kind === wanted ? iri : [])));
  return { class: ofKind('class'), property: ofKind('property') };
}

const isComputed = (triple: Ast.TripleNesting): boolean => termsOfTriples([triple]).length === 0;
