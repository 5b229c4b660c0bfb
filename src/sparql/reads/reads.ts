import type { Template } from '../../templates/template.js';
import { asSelect } from '../batch/construct.js';
import { mentionsUri } from '../batch/form.js';
import { fixedIri } from '../local/patterns.js';
import { type Ast, parseQuery } from '../syntax.js';
import { edgesOfSelect } from './analyse.js';
import { type Edge, Opaque } from './edge.js';

/** What one query of an entity reads from its store. */
export interface Reads {
  edges: Edge[];
  /** Its FROM clauses, as SPARQL. */
  dataset: string;
  /** The graphs that these name. */
  graphs?: string[];
  /** Why it is taken to read everything. */
  opaque?: string;
}

/** `key` is the variable of a select; any other query is about the URI. */
export function readsOf(template: Template, key?: string): Reads {
  try {
    const query = treeOf(template);
    const clauses = query.datasets.clauses.map(({ clauseType, value }) => ({ clauseType, iri: fixedIri(value) }));
    if (mentionsUri(query.datasets) || clauses.some(({ iri }) => !iri))
      throw new Opaque('its FROM is not a fixed, full IRI');
    return {
      edges: edgesOfSelect(query, key),
      dataset: clauses.map(({ clauseType, iri }) => `FROM ${clauseType === 'named' ? 'NAMED ' : ''}<${iri}>`).join(' '),
      graphs: clauses.length > 0 ? clauses.flatMap(({ iri }) => iri ?? []) : undefined,
    };
  } catch (error) {
    if (!(error instanceof Opaque)) throw error;
    return { edges: [{ routes: [], isMonotone: false }], dataset: '', opaque: error.message };
  }
}

function treeOf({ computesWithUri, example }: Template): Ast.QuerySelect {
  if (computesWithUri) throw new Opaque(computesWithUri);
  const query = parseQuery(example);
  if ('reason' in query || query.type !== 'query') throw new Opaque('the query is not SPARQL 1.1');
  return query.subType === 'construct' ? asSelect(query) : (query as Ast.QuerySelect);
}
