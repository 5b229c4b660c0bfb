import { Parser, Writer } from 'n3';
import { Site } from '../../src/config/site.js';
import { Graph } from '../../src/rdf/graph.js';
import { readAdjustments } from '../../src/shapes/adjustments.js';
import { readShapesGraph } from '../../src/shapes/files.js';
import { buildModel } from '../../src/shapes/model.js';
import { chooseRoot } from '../../src/shapes/root.js';
import { createShaper } from '../../src/shapes/shaper.js';
import { Shapes } from '../../src/shapes/shapes.js';
import { EX, PREFIXES } from './project.js';

export const parseTurtle = (turtle) => new Parser().parse(PREFIXES + turtle) as any[];
export const toNTriples = (turtle) => new Writer({ format: 'N-Triples' }).quadsToString(parseTurtle(turtle));

/** The shaper alone, for a shapes file whose root is `:ThingShape`. No store rewrites the literals. */
export async function shaperFor(path, maxDepth = 8, fields = {}) {
  const shapes = new Shapes(await readShapesGraph([path]));
  const entity = { name: 'thing', shapes, root: chooseRoot(shapes, { name: `${EX}ThingShape`, place: {} }), maxDepth };
  const site = new Site(() => ({}));
  const adjustment = await readAdjustments([{ name: 'thing', fields, prefixes: shapes.graph.prefixes, site }], site);
  const model = buildModel([entity], { adjustment });
  const shape = createShaper(model, entity);
  return { root: model.root, context: model.contexts.root, shape: (triples) => shape(`${EX}a`, new Graph(triples)) };
}
