import type { FieldConfig } from '../config/schema.js';
import type { Term } from '../rdf/terms.js';
import { holdsObjects } from '../shapes/field.js';
import type { FieldModel } from '../shapes/model.js';
import { type Path, stepsOf } from '../shapes/path.js';
import { compareText, distinct, getOrAdd, groupBy } from '../util/collections.js';
import { facetScore, isCodeList, mainDate } from './facets.js';
import { tighterForm } from './forms.js';
import { leadsUp, stepsToParents } from './hierarchy.js';
import { languagesOf } from './languages.js';
import { canLookUp, type Observed, observe } from './observe.js';
import type { Prefixes } from './prefixes.js';
import type { Sample } from './sample.js';
import { findTitle } from './title.js';

/** Beside a date and the entity's own hierarchy. */
const MOST_FACETS = 4;
/** The share of the documents that a field must be in to earn a line, by its depth. */
const LEAST_REACH = [0.02, 0.15, 0.3, 0.3, 0.3];

/** What `init` says of one entity beyond its shapes. */
export interface Proposal {
  languages: string[];
  /** The title first, then in the order of the model. */
  fields: Map<string, FieldConfig>;
  /** Only where the shapes go deeper than the data. */
  maxDepth?: number;
  /** The keys of the fields whose resources have a shape and data, but lie past the model's depth. */
  tooDeep: string[];
  /** A word that finds some documents. */
  word?: string;
}

class Proposer {
  private readonly options = new Map<Observed, FieldConfig>();
  private readonly all: Observed[];
  /** The fields that may get a line. */
  private readonly open: Observed[];

  constructor(
    private readonly sample: Sample,
    private readonly model: FieldModel,
    private readonly prefixes: Prefixes,
  ) {
    this.all = observe(sample, model.root, model.maxDepth);
    // A label says enough of a link, and its own `label` key may rename the fields below it.
    const isBelowLink = ({ parent }: Observed): boolean =>
      parent !== undefined && (isLink(parent) || isBelowLink(parent));
    this.open = this.all.filter((one) => one.usage.values.length > 0 && !isBelowLink(one));
  }

  propose(): Proposal {
    const found = findTitle(this.sample.graph, this.open);
    const title = found?.observed;
    const hierarchy = this.hierarchy();
    for (const one of this.open) this.tighten(one, one === title);
    if (title && found.labels.length > 0) this.set(title, { ...this.label(found), facet: false });
    if (title) this.set(title, { sort: true, suggest: true });
    this.facets(this.open.filter((one) => one !== title && !isFamily(one) && one !== hierarchy));
    this.nest();
    const lines = distinct([...(title ? [title] : []), ...this.all]).filter((one) => this.options.has(one));
    return {
      languages: languagesOf(this.sample),
      fields: new Map(lines.map((one) => [one.key, this.options.get(one) as FieldConfig])),
      maxDepth: this.maxDepth(),
      tooDeep: this.open.filter((one) => this.isTooDeep(one)).map(({ key }) => key),
      word: found && commonWord(found.texts),
    };
  }

  private set(observed: Observed, options: FieldConfig): void {
    Object.assign(
      getOrAdd(this.options, observed, () => ({})),
      options,
    );
  }

  private write(path: Path): string {
    if (path.type === 'step') return (path.isInverse ? '^' : '') + this.prefixes.write(path.predicate);
    return stepsOf(path)
      .map((step) => this.write(step))
      .join(path.type);
  }

  /** Makes the field that holds the roots' own parents a tree to browse. */
  private hierarchy(): Observed | undefined {
    const parts = stepsToParents(this.sample.graph, this.sample.roots);
    const [found] = this.open
      .filter(({ depth, field: { path } }) => depth === 0 && path.type === 'step' && leadsUp(path))
      .filter((one) => canLookUp(one) && one.usage.share(({ termType }) => termType === 'NamedNode') > 0)
      .sort((a, b) => b.reach - a.reach);
    if (!found || parts.length === 0) return undefined;
    // `narrower` would be a misleading key for the parents.
    const isReversed = stepsOf(found.field.path).some(({ isInverse }) => isInverse);
    const canRename = isReversed && !this.all.some(({ key }) => key === 'parent');
    this.set(found, {
      ...(canRename && { name: 'parent' }),
      ...this.label(found),
      ancestors: this.write({ type: '|', parts }),
    });
    return found;
  }

  private label({ labels }: { labels: Path[] }): FieldConfig {
    return labels.length > 0 ? { label: labels.map((path) => this.write(path)) } : {};
  }

  private tighten(observed: Observed, isTitle: boolean): void {
    const { field, usage, reach, depth } = observed;
    const as = tighterForm(field, usage);
    const isCommon = reach >= (LEAST_REACH[depth] ?? 1);
    if (as && (isCommon || as.startsWith('geo_'))) {
      const isText = as === 'language_map' || as === 'text';
      if (isText || !isTitle) this.set(observed, { as });
      else if (field.form.kind === 'loose') this.set(observed, { as: 'text' });
    } else if (isCommon && isLink(observed) && !this.options.has(observed)) {
      this.set(observed, { ...this.label(observed), facet: false });
    }
  }

  private facets(candidates: Observed[]): void {
    const kindOf = (one: Observed): string => this.options.get(one)?.as ?? one.field.form.kind;
    const date = mainDate(candidates.filter((one) => kindOf(one) === 'date'));
    if (date) this.set(date, { facet: true });
    const scored = candidates
      .filter((one) => !['date', 'geo_point', 'geo_shape'].includes(kindOf(one)))
      .map((one) => ({ one, score: facetScore(one) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score);
    // A dataset's language and that of its files are one facet to a reader.
    const best = [...groupBy(scored, ({ one }) => one.field.key).values()].flatMap(([first]) => first?.one ?? []);
    for (const one of best.slice(0, MOST_FACETS)) {
      const { field, usage, parents } = one;
      const ancestors = parents.length > 0 &&
        canLookUp(one) && { ancestors: this.write({ type: '|', parts: parents }) };
      const isBare = usage.described.length === 0 && usage.share(({ termType }) => termType === 'NamedNode') === 1;
      if (isLink(one) || ancestors) this.options.set(one, { ...this.label(one), ...ancestors });
      else this.set(one, { ...(isBare && holdsObjects(field) && { as: 'iri' }), facet: true });
    }
  }

  /** Nesting pays where a document has several parts, and two of their fields may be filtered at once. */
  private nest(): void {
    for (const one of this.open) {
      const { depth, field, usage } = one;
      const several = usage.byNode.filter(({ length }) => length > 1).length / this.sample.roots.length;
      const codes = this.open.filter(
        (below) => below.parent === one && below.usage.coverage >= 0.5 && isCodeList(below),
      );
      if (depth === 0 && holdsObjects(field) && !this.options.has(one) && several >= 0.25 && codes.length >= 2) {
        if (codes.some((below) => this.options.has(below))) this.set(one, { nested: true });
      }
    }
  }

  private isTooDeep(observed: Observed): boolean {
    const { depth, usage } = observed;
    if (depth < this.model.maxDepth || isLink(observed) || !isMeantToNest(observed)) return false;
    const isUnseen = (term: Term): boolean => term.termType !== 'Literal' && !this.sample.knows(term);
    return usage.described.length > 0 || (usage.known.length === 0 && usage.values.some(isUnseen));
  }

  private maxDepth(): number | undefined {
    // The sample has only the links that lead forwards, and cannot show other paths to be empty.
    const mayHold = ({ usage, field: { path } }: Observed): boolean =>
      usage.values.length > 0 || path.type !== 'step' || path.isInverse;
    const needs = (one: Observed): number => {
      const isUnseen = one.usage.values.some((term) => term.termType === 'NamedNode' && !this.sample.knows(term));
      const isBlind = one.usage.values.length === 0 || (isUnseen && one.usage.known.length === 0);
      return one.depth + Number(isBlind && one.field.child !== undefined);
    };
    const filled = this.all.filter(mayHold);
    const deepest = Math.max(0, ...filled.map(needs));
    const goesDeeper = this.all.some(({ depth, field }) => depth >= deepest && field.child?.fields.length);
    return goesDeeper && deepest < this.model.maxDepth ? deepest : undefined;
  }
}

/** The shapes name a shape for it and for each field above it, and do not just leave that to the values' types. */
function isMeantToNest({ field, parent }: Observed): boolean {
  const candidates = [...field.properties.values()].flatMap((property) => property.candidates);
  const isNamed = candidates.some(({ shape, types }) => !types && shape.properties.length > 0);
  return isNamed && (!parent || isMeantToNest(parent));
}

/** Its values have labels, and are not the document's own parts, which the shapes already show. */
function isLink(observed: Observed): boolean {
  const { field, usage, labels } = observed;
  const isPart = Boolean(field.child?.fields.length) && usage.isUnshared;
  return labels.length > 0 && canLookUp(observed) && !isPart;
}

/** It links to a document's relatives, of which only the parents make a facet. */
function isFamily({ depth, field: { path } }: Observed): boolean {
  const isRelative = ({ predicate }: { predicate: string }): boolean =>
    /(?:narrower|broader|related|Match|hasPart)\w*$/.test(predicate);
  return depth === 0 && stepsOf(path).some(isRelative);
}

/** The word in the most texts among those that are long enough to mean something. Letters need no shell quotes. */
function commonWord(texts: string[]): string | undefined {
  const words = texts
    .flatMap((text) => distinct(text.toLowerCase().split(/\s+/)))
    .filter((word) => /^\p{L}+$/u.test(word));
  const long = words.filter(({ length }) => length >= 7);
  const counts = [...groupBy(long.length > 0 ? long : words, (word) => word)];
  return counts.sort(([a, some], [b, others]) => others.length - some.length || compareText(a, b))[0]?.[0];
}

/** `prefixes` are those that the configuration may use. */
export function propose(sample: Sample, model: FieldModel, prefixes: Prefixes): Proposal {
  return new Proposer(sample, model, prefixes).propose();
}
