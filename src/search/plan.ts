import { filedUnder, NO_LANGUAGE } from '../documents/languages.js';
import type { IndexSchema } from '../documents/schema.js';
import { badRequest, OrchestratorError, type Outcome } from '../errors.js';
import { isIri } from '../rdf/iri.js';
import { type Column, toValue } from '../targets/columns/column.js';
import { brevityColumn, SUGGESTED_WORDS, sortColumn, treeColumn } from '../targets/columns/derived.js';
import { findField, type SearchField } from '../targets/columns/fields.js';
import { linkPrefix } from '../targets/columns/tree.js';
import { periodOf } from '../targets/dates.js';
import { tokensOf } from '../targets/fold.js';
import type { Answer, Condition, Count, Query, Range } from '../targets/query.js';
import type { Index } from '../targets/target.js';
import { unfinishedWordOf, wordsOf } from '../targets/text.js';
import { excerpt } from '../util/text.js';
import type { FacetRequest, ParsedSearch } from './request.js';

const LOOKS_LIKE_RANGE = /^(?:-?\d[\d.:TZ+-]{0,40})?\.\.(?:-?\d[\d.:TZ+-]{0,40})?$/;
const EXAMPLES = {
  date: 'a date, such as 2020, 2020-05 or 2020-05-17, or a range such as 2020..2022',
  number: 'a number, or a range such as 10..20',
  boolean: 'true or false',
  term: 'a shorter value',
};

export interface PlannedCount extends Count {
  name: string;
  of: SearchField;
}

export interface PlannedQuery extends Query {
  counts: PlannedCount[];
}

/** The search of one index. */
export interface Part {
  index: Index;
  /** That of labels. */
  language: string;
  query: PlannedQuery;
  answer: Answer;
}

/** Puts a search in the terms of one index. */
export class Planner {
  /** Of the index's languages, that of the reader. */
  readonly language: string;

  constructor(
    private readonly schema: IndexSchema,
    private readonly search: ParsedSearch,
  ) {
    const { languages } = schema;
    const { language: wanted = NO_LANGUAGE } = search;
    const filed = filedUnder(wanted, languages);
    this.language = languages.includes(filed) ? filed : (languages[0] ?? wanted.replace(/-.*/, ''));
  }

  field(path: string): Outcome<SearchField> {
    return findField(this.schema, path, this.language);
  }

  get canSuggest(): boolean {
    return [...this.schema.declared.values()].some(({ suggest }) => suggest);
  }

  /** Nothing if the index cannot have a hit, since it lacks a field that a filter names. */
  query(): PlannedQuery | undefined {
    const { text, entity, suggests, filters, facets, facetLimit, sort, offset, limit } = this.search;
    if (suggests && !this.canSuggest) return undefined;
    const conditions: Condition[] = [];
    for (const [path, values] of filters) {
      const field = this.field(path);
      if (field instanceof OrchestratorError) return undefined;
      conditions.push(conditionOf(path, whole(field), values));
    }
    const starts = suggests ? wordsOf(tokensOf(text).join(' ')) : [];
    conditions.push(
      ...starts.map((prefix) => ({ field: '', columns: [SUGGESTED_WORDS], values: [], ranges: [], prefix })),
    );
    const counts = facetLimit === 0 ? [] : (facets ?? this.configuredFacets).flatMap((facet) => this.countsOf(facet));
    const column = sort ? this.sortColumn(sort.field) : suggests ? brevityColumn(this.keyLanguage) : undefined;
    const order = column && { column, isDescending: sort?.isDescending ?? false };
    const typed = suggests ? '' : text;
    const unfinished = this.search.prefix ? unfinishedWordOf(typed) : undefined;
    return { entity, words: wordsOf(typed), unfinished, conditions, counts, order, offset, limit };
  }

  /** Of the fields under `fields:`, those that a search can sort by. */
  get sortable(): string[] {
    // The objects above such a field and the keys below it are declared too, but without options.
    const named = [...this.schema.declared].flatMap(([path, options]) => (Object.keys(options).length > 0 ? path : []));
    return named.filter((path) => {
      const field = this.field(path);
      return !(field instanceof OrchestratorError) && this.orderOf(path, field);
    });
  }

  private get configuredFacets(): FacetRequest[] {
    return [...this.schema.declared].flatMap(([name, { facet }]) => (facet ? { name, field: name } : []));
  }

  /** Sort keys exist only for listed languages. */
  private get keyLanguage(): string {
    return this.schema.languages.length > 0 ? this.language : NO_LANGUAGE;
  }

  private countsOf({ name, field: path, under }: FacetRequest): PlannedCount[] {
    const field = this.field(path);
    if (field instanceof OrchestratorError) return [];
    const labels = [field.path, ...(field.isTree ? [`${field.path}.ancestors`] : [])];
    const common = {
      name,
      of: whole(field),
      field: path,
      limit: this.search.facetLimit,
      isOptional: !this.search.facets,
      sample: field.hasLabel ? labels.flatMap((one) => [`${one}.@id`, `${one}.label`]) : undefined,
    };
    const year = field.type === 'date' && under !== undefined && /^-?\d+$/.test(under) ? periodOf(under) : undefined;
    if (under !== undefined && !(field.isTree ? isIri(under) : year)) {
      const remedy =
        'Give the IRI of a parent for a field with `ancestors`, a year for a date, and otherwise only the field.';
      throw badRequest(`${path} has nothing to count under "${excerpt(under, 100)}".`, remedy);
    }
    if (field.isTree) return [{ ...common, column: treeColumn(path), prefix: linkPrefix(under) }];
    const period: Count['period'] = { unit: year ? 'month' : 'year', within: { from: year?.first, to: year?.last } };
    return field.columns.map((column) => ({ ...common, column, period: field.type === 'date' ? period : undefined }));
  }

  private sortColumn(path: string): Column | undefined {
    const field = this.field(path);
    if (field instanceof OrchestratorError) return undefined;
    const column = this.orderOf(path, field);
    if (column) return column;
    const remedy =
      'Under `fields:`, give it `sort: true` if it is text, or else `as: date` or `as: number`, and run index-all.';
    throw badRequest(`The field "${path}" cannot be sorted.`, remedy);
  }

  private orderOf(path: string, field: SearchField): Column | undefined {
    if (field.sort && field.path === path) return sortColumn(path, this.keyLanguage);
    return field.isOrdered ? field.columns[0] : undefined;
  }
}

function whole(field: SearchField): SearchField {
  if (!field.isProse) return field;
  const remedy = 'Under `fields:`, give it `facet: true`, and run index-all.';
  throw badRequest(`The texts of "${field.path}" are indexed as words, and not as whole values.`, remedy);
}

function conditionOf(path: string, { type, matched, isUntyped }: SearchField, given: string[]): Condition {
  const condition: Condition = { field: path, columns: matched, values: [], ranges: [] };
  for (const text of given) {
    if (isUntyped && LOOKS_LIKE_RANGE.test(text)) {
      const remedy = 'Under `fields:`, give it `as: date` or `as: number`, and run index-all.';
      throw badRequest(`The field "${path}" holds text, which has no ranges.`, remedy);
    }
    const value = type === 'date' ? undefined : toValue(type === 'boolean' ? text.trim().toLowerCase() : text, type);
    const range = value === undefined && (type === 'date' || type === 'number') ? rangeOf(text, type) : undefined;
    if (range) condition.ranges.push(range);
    else if (value !== undefined) condition.values.push(value);
    else throw badRequest(`"${excerpt(text, 100)}" is no value of the field "${path}".`, `Give ${EXAMPLES[type]}.`);
  }
  return condition;
}

/** A date stands for all of its year, month or day. */
function rangeOf(text: string, type: 'date' | 'number'): Range | undefined {
  const [from = '', to = from, surplus] = text.split('..').map((end) => end.trim());
  const read = (end: string, side: 'first' | 'last'): Range['from'] =>
    type === 'date' ? periodOf(end)?.[side] : (toValue(end, type) as Range['from']);
  const range = { from: read(from, 'first'), to: read(to, 'last') };
  const isRead = (from === '' || range.from !== undefined) && (to === '' || range.to !== undefined);
  return isRead && surplus === undefined && (from || to) ? range : undefined;
}
