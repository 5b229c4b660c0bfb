import { DataFactory, type Literal } from 'n3';
import type { Warning } from '../documents/document.js';
import { LanguageMap, NO_LANGUAGE } from '../documents/languages.js';
import { type Scalar, sortedByContent, sortedScalars, trimmed } from '../documents/values.js';
import { OrchestratorError } from '../errors.js';
import { BadGeometry, centreOf, readGeometry } from '../rdf/geometry.js';
import type { Graph } from '../rdf/graph.js';
import { datatypeOf } from '../rdf/literals.js';
import type { Term } from '../rdf/terms.js';
import { RDF_TYPE, XSD_STRING } from '../rdf/vocabulary.js';
import { compareText } from '../util/collections.js';
import type { Json, JsonObject } from '../util/json.js';
import type { Lookup } from './adjustments.js';
import { type Field, holdsObjects, type Position } from './field.js';
import { labelAndParents } from './label.js';
import { toScalar, toValueObject } from './literal.js';
import type { FieldModel, ShapedEntity } from './model.js';
import type { Candidate, NodeShape } from './node-shape.js';
import { follow } from './path.js';
import { type AllowedField, createViews, type ViewOf } from './views.js';

/** Nodes that link to each other unfold into a tree that grows exponentially with its depth. */
const MAX_VALUES = 1_000_000;

const NOT_FETCHED = 'has a blank node with nothing to show; if that is an RDF list, declare it in the shape';

export interface Shaped {
  node: JsonObject;
  warnings: Warning[];
  /** The predicates of shaped nodes that no shape allows. */
  leftOut: Set<string>;
  /** Each node that was shaped, with its shapes and where it stands. */
  visited: [Term, NodeShape[], Position][];
  /** The values that still lack their label and ancestors. */
  links: Link[];
}

export interface Link {
  lookup: Lookup;
  term: Term;
  /** Its object in the document. */
  value: JsonObject;
}

/** Compiles the function that turns the graph of one URI into its JSON. */
export function createShaper(model: FieldModel, entity: ShapedEntity): (uri: string, graph: Graph) => Shaped {
  const viewOf = createViews(entity.name);
  return (uri, graph) =>
    new Shaping(model, entity.maxDepth, viewOf, graph).run(DataFactory.namedNode(uri), entity.root);
}

const NO_LISTS: Term[][] = [];
const isGeometry = ({ form }: Field): boolean => form.kind === 'geo_point' || form.kind === 'geo_shape';

/** The walk through one graph. */
class Shaping {
  private readonly warnings: Warning[] = [];
  private readonly leftOut = new Set<string>();
  private readonly visited: Shaped['visited'] = [];
  private readonly links: Link[] = [];
  private readonly ancestors: string[] = [];
  private readonly keys: string[] = [];
  private values = 0;

  constructor(
    private readonly model: FieldModel,
    private readonly maxDepth: number,
    private readonly viewOf: ViewOf,
    private readonly graph: Graph,
  ) {}

  run(root: Term, candidates: Candidate[]): Shaped {
    const node = this.node(root, this.model.root, candidates);
    if (this.visited[0]?.[0] !== root) {
      this.warnings.push({ code: 'no_shape', message: 'No shape targets the types of the root, so it has no fields.' });
    }
    return { node, warnings: this.warnings, leftOut: this.leftOut, visited: this.visited, links: this.links };
  }

  private node(term: Term, position: Position | undefined, candidates: Candidate[]): JsonObject {
    const node: JsonObject = term.termType === 'NamedNode' ? { '@id': term.value } : {};
    if (!position || this.ancestors.length > this.maxDepth || this.ancestors.includes(term.id)) return node;
    if (candidates.length === 0) return node;
    const types = this.graph.objects(term, RDF_TYPE);
    const words: string[] = [];
    for (const { id, termType } of types) if (termType === 'NamedNode') words.push(this.model.classes.get(id) ?? id);
    if (words.length > 0) node['@type'] = words.length > 1 ? words.sort(compareText) : trimmed(words);
    const view = this.viewOf(position, candidates, types);
    if (view.shapes.length > 0) this.visited.push([term, view.shapes, position]);

    this.ancestors.push(term.id);
    for (const allowed of view.fields) {
      const { field } = allowed;
      const terms = follow(field.path, this.graph, term);
      if (terms.length === 0) continue;
      this.keys.push(field.key);
      const value = this.field(allowed, terms);
      if (value !== undefined) node[field.key] = value;
      this.keys.pop();
    }
    this.ancestors.pop();
    for (const predicate of this.graph.predicates(term))
      if (!view.predicates.has(predicate)) this.leftOut.add(predicate);
    return node;
  }

  private field({ field, candidates, isLoneList }: AllowedField, terms: readonly Term[]): Json | undefined {
    const lists = this.graph.mayHaveLists
      ? terms.map((term) => this.graph.list(term)).filter((list) => list !== undefined)
      : NO_LISTS;
    const single = lists.length === 0 ? terms : terms.filter((term) => !this.graph.list(term));
    this.count(single.length);
    for (const members of lists) this.count(members.length);
    if (field.form.kind === 'language_map')
      return this.languageMap(field, lists.length === 0 ? terms : single.concat(...lists));
    if (field.isList && (single.length > 0 || lists.length > 1)) this.breach('is not one whole RDF list');

    const values = this.convert(single, field, candidates);
    const sorted =
      holdsObjects(field) || isGeometry(field) ? sortedByContent(values) : sortedScalars(values as Scalar[]);
    if (lists.length === 0) return this.fitCount(sorted, field);
    const ordered = sortedByContent(lists.map((members) => this.convert(members, field, candidates)));
    const all = (sorted as Json[]).concat(...(isLoneList ? ordered.map((members) => ({ '@list': members })) : ordered));
    return field.isList ? all : this.fitCount(all, field);
  }

  private convert(terms: readonly Term[], field: Field, candidates: Candidate[]): Json[] {
    const values: Json[] = [];
    for (const term of terms) {
      const value = holdsObjects(field)
        ? this.object(term, field, candidates)
        : isGeometry(field)
          ? this.geometry(term, field)
          : (toScalar(term, field.form) ?? this.asText(term, field));
      if (value !== undefined) values.push(value);
    }
    return values;
  }

  private object(term: Term, field: Field, candidates: Candidate[]): JsonObject {
    const lookup = field.adjustment?.lookup;
    const value = term.termType === 'Literal' ? this.valueObject(term, field) : this.nested(term, field, candidates);
    if (!lookup) return value;
    // No lookup can name these. They get their keys at once, since they are sorted by their content.
    if (term.termType !== 'NamedNode')
      Object.assign(value, labelAndParents(lookup, term, this.graph, this.model.languages));
    if (term.termType !== 'Literal') this.links.push({ lookup, term, value });
    return value;
  }

  private valueObject(literal: Literal, field: Field): JsonObject {
    if (field.form.kind === 'node') this.breach('has a literal where its shape wants a node');
    return toValueObject(literal);
  }

  private nested(term: Term, field: Field, candidates: Candidate[]): JsonObject {
    const node = this.node(term, field.child, candidates);
    const isHollow = term.termType === 'BlankNode' && field.child && this.ancestors.length <= this.maxDepth;
    if (isHollow && !this.graph.describes(term)) this.breach(NOT_FETCHED);
    const context = this.model.contexts.embedded.get(field);
    const hasKeys = context && (field.adjustment?.lookup || Object.keys(node).some((key) => !key.startsWith('@')));
    return hasKeys ? { '@context': context, ...node } : node;
  }

  private geometry(term: Term, field: Field): Json | undefined {
    if (term.termType !== 'Literal') return this.asText(term, field);
    const geometry = readGeometry(term.value);
    if (!(geometry instanceof BadGeometry))
      return geometry && field.form.kind === 'geo_point' ? centreOf(geometry) : geometry;
    this.breach(`has a geometry that ${geometry.fault}`, 'bad_geometry');
    return term.value;
  }

  private languageMap(field: Field, terms: readonly Term[]): JsonObject | undefined {
    const map = new LanguageMap();
    for (const term of terms) {
      const isText =
        term.termType === 'Literal' && (term.language || field.form.isCast || datatypeOf(term) === XSD_STRING);
      const text = isText ? term.value : this.asText(term, field);
      if (text !== undefined) map.add((isText && term.language) || NO_LANGUAGE, text);
    }
    return map.toJson(this.model.languages, field.isSingle, (texts) => {
      const sorted = sortedScalars(texts);
      this.fitCount(sorted, field);
      return sorted;
    });
  }

  private asText(term: Term, { adjustment }: Field): string | undefined {
    const isBlank = term.termType === 'BlankNode';
    const as = adjustment?.options.as;
    if (as) this.breach(`has a ${isBlank ? 'blank node, which is left out' : `value that does not fit \`as: ${as}\``}`);
    else this.breach(isBlank ? NOT_FETCHED : 'has a value of another type than its shape says');
    return isBlank ? undefined : term.value;
  }

  private fitCount(values: Json[], { isSingle }: Field): Json | undefined {
    if (isSingle && values.length > 1) this.breach('has more values than its shape allows');
    return values.length > 1 || (values.length === 1 && !isSingle) ? values : values[0];
  }

  private breach(what: string, code = 'shape_broken'): void {
    const message = `${this.keys.join('.')} ${what}.`;
    if (!this.warnings.some((known) => known.message === message)) this.warnings.push({ code, message });
  }

  private count(values: number): void {
    this.values += values;
    if (this.values <= MAX_VALUES) return;
    const remedy = "Lower the entity's `max_depth`, or leave the links that fan out from its CONSTRUCT or shapes.";
    throw new OrchestratorError('document_too_large', `The document has more than ${MAX_VALUES} values.`, remedy);
  }
}
