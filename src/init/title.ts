import type { Graph } from '../rdf/graph.js';
import { follow, type Path } from '../shapes/path.js';
import { namingRank, textPaths, textRank } from './labels.js';
import { canLookUp, type Observed } from './observe.js';

/** The field to sort and suggest by. */
export interface Title {
  observed: Observed;
  /** The ways to the text, where the field holds resources and the shapes do not show it. */
  labels: Path[];
  /** The text of each node that has any. */
  texts: string[];
}

const rankBy =
  (rank: (predicate: string) => number) =>
  ({ field: { path } }: Observed): number =>
    path.type === 'step' && !path.isInverse ? rank(path.predicate) : Infinity;

/** Those that most documents have and that have a rank, the best first. */
function ranked(fields: Observed[], rankOf: (one: Observed) => number): Observed[] {
  return fields
    .filter((one) => one.reach >= 0.5 && rankOf(one) < Infinity)
    .sort((a, b) => rankOf(a) - rankOf(b) || Number(isText(b)) - Number(isText(a)));
}

function isText({ field, usage }: Observed): boolean {
  const mayBeText = ['loose', 'string', 'language_map'].includes(field.form.kind);
  return mayBeText && usage.literals.length > 0.95 * usage.values.length;
}

function ofText(observed: Observed): Title {
  const texts = observed.usage.byNode.map((terms) => terms.map(({ value }) => value).join(' '));
  return { observed, labels: [], texts };
}

/** A title that is a node of its own, as in SKOS-XL and CIDOC CRM. One that documents share is rather a category. */
function ofNode(graph: Graph, observed: Observed, fields: Observed[]): Title | undefined {
  const { usage } = observed;
  if (!usage.isUnshared) return undefined;
  const below = fields.filter((one) => one.parent === observed && isText(one));
  const [shown] = ranked(below, rankBy(textRank));
  if (shown) return ofText(shown);
  const labels = canLookUp(observed) ? textPaths(graph, usage.known) : [];
  const texts = usage.known.flatMap((node) => labels.flatMap((path) => follow(path, graph, node)));
  return labels.length > 0 ? { observed, labels, texts: texts.map(({ value }) => value) } : undefined;
}

export function findTitle(graph: Graph, fields: Observed[]): Title | undefined {
  const own = fields.filter(({ depth }) => depth === 0);
  for (const one of ranked(own, rankBy(namingRank))) {
    const title = isText(one) ? ofText(one) : ofNode(graph, one, fields);
    if (title) return title;
  }
  return undefined;
}
