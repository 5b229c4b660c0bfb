import { values } from './ask.js';
import { DOWNWARD } from './hierarchy.js';

/** Of a node with too many values, this many blank nodes stand for all those of one property. */
const BLANKS_OF_A_HUB = 20;

export interface Describing {
  /** How many blank nodes in a row are followed. They come with the IRI that leads to them: no later query could name them. */
  blanks: number;
  /** Leaves `?o` unbound for a quoted triple, which would make the whole answer unreadable. */
  masksQuoted: boolean;
}

/** False for a quoted triple, in words that a store without them knows too. */
export const isPlainTerm = (variable: string): string =>
  `(isIRI(${variable}) || isBlank(${variable}) || isLiteral(${variable}))`;

/** `first` gives a pattern that binds a variable to the blank nodes to start from. */
function query(own: (object: string) => string[], first: (variable: string) => string, how: Describing): string {
  const object = how.masksQuoted ? '?value' : '?o';
  const chains = Array.from({ length: how.blanks }, (_, last) => {
    const node = (i: number): string => (i === last ? '?s' : `?blank${i}`);
    const steps = Array.from(
      { length: last },
      (_, i) => `${node(i)} ?link${i} ${node(i + 1)} FILTER(isBlank(${node(i + 1)}))`,
    );
    return `${first(node(0))} ${steps.join(' ')} ?s ?p ${object}`;
  });
  const mask = how.masksQuoted ? `BIND(IF(${isPlainTerm(object)}, ${object}, ?nothing) AS ?o)` : '';
  return `SELECT ?s ?p ?o { ${[...own(object), ...chains].map((one) => `{ ${one} }`).join('\nUNION ')} ${mask} }`;
}

/** The triples of some nodes and of their blank nodes, and the links from their parents. */
export function describeNodes(nodes: string[], how: Describing): string {
  return query(
    (object) => [
      `${values('s', nodes)} ?s ?p ${object}`,
      ...DOWNWARD.map((link) => `${values(object.slice(1), nodes)} ?s <${link}> ${object} BIND(<${link}> AS ?p)`),
    ],
    (blank) => `${values('node', nodes)} ?node ?first ${blank} FILTER(isBlank(${blank}))`,
    how,
  );
}

/** A few of the blank nodes that one property of a node has, with the links to them. */
export function describeSomeBlanks(node: string, property: string, how: Describing): string {
  const some = (blank: string): string =>
    `{ SELECT ${blank} { <${node}> <${property}> ${blank} FILTER(isBlank(${blank})) } LIMIT ${BLANKS_OF_A_HUB} }`;
  return query((object) => [`${some(object)} BIND(<${node}> AS ?s) BIND(<${property}> AS ?p)`], some, how);
}
