import { filedUnder, NO_LANGUAGE } from '../../documents/languages.js';
import type { Declared, FieldSchema, IndexSchema } from '../../documents/schema.js';
import { fieldsAt, hasWholeValues } from '../../documents/schema-fields.js';
import { badRequest, OrchestratorError, type Outcome } from '../../errors.js';
import { excerpt, suggest } from '../../util/text.js';
import type { Column } from './column.js';
import { derivedColumns } from './derived.js';

const TYPES: Partial<Record<FieldSchema['type'], Column['type']>> = {
  long: 'number',
  double: 'number',
  date: 'date',
  boolean: 'boolean',
  keyword: 'term',
  text: 'term',
  scalar: 'term',
  json: 'term',
};

/** A field as a search names it. */
export interface SearchField extends Declared {
  path: string;
  type: Column['type'];
  /** Its values. */
  columns: Column[];
  /** Where a filter looks: also among the ancestors. */
  matched: Column[];
  /** Whether the order of its values means something as they are. */
  isOrdered: boolean;
  /** Nobody has said that it is text, so it may hold dates or numbers. */
  isUntyped: boolean;
  /** Its texts are not indexed as whole values. */
  isProse?: boolean;
}

/** `language` picks from a language map, unless the path goes on with a tag. */
export function findField(schema: IndexSchema, path: string, language: string): Outcome<SearchField> {
  const keys = path.split('.');
  let field: FieldSchema = schema.root;
  let [here, depth] = ['', 0];
  let nested: string | undefined;
  for (; depth < keys.length && field.type === 'object'; depth++) {
    const [key = '', fields]: [string | undefined, Map<string, FieldSchema>] = [
      keys[depth],
      new Map(fieldsAt(field, schema, here, depth)),
    ];
    const inner = fields.get(key);
    const named = [...fields.keys()].filter((name) => name !== '@context');
    if (!inner)
      return badRequest(
        `There is no field "${excerpt(path, 100)}".`,
        suggest(key, named, here ? `fields of ${here}` : 'fields'),
      );
    [field, here] = [inner, here ? `${here}.${key}` : key];
    if (schema.declared.get(here)?.nested) nested = here;
  }
  const declared = schema.declared.get(here);
  const rest = keys.slice(depth);
  const found = (type: Column['type'], paths: string[], more: string[] = []): SearchField => {
    const columnsAt = (some: string[]): Column[] => some.map((one) => ({ path: one, type, ...(nested && { nested }) }));
    const isOrdered = type !== 'term' || field.type === 'keyword';
    return {
      ...declared,
      path: here,
      type,
      isOrdered,
      isUntyped: field.type === 'scalar' || field.type === 'json' || field.type === 'object',
      columns: columnsAt(paths),
      matched: columnsAt([...paths, ...more]),
    };
  };

  if (rest.length > (field.type === 'json' ? Infinity : field.type === 'language_map' ? 1 : 0))
    return badRequest(`There is no field "${excerpt(path, 100)}".`, `${here} has no fields below it.`);
  if (field.type === 'language_map') {
    const { languages } = schema;
    // Without `languages`, only that label exists for every value.
    const usual = field.isLabel && languages.length === 0 ? NO_LANGUAGE : language;
    const tag = rest[0] === undefined ? usual : filedUnder(rest[0].toLowerCase(), languages);
    if (languages.length > 0 && !languages.includes(tag) && (field.isLabel || tag !== NO_LANGUAGE))
      return badRequest(`There is no field "${excerpt(path, 100)}".`, suggest(tag, languages, '`languages`'));
    return { ...found('term', [`${here}.${tag}`]), isProse: !hasWholeValues(schema, field, here) };
  }
  if (field.type === 'object' && field.fields.has('@id')) {
    const own = [`${here}.@id`, ...(field.isLoose || declared?.hasLabel ? [`${here}.@value`] : [])];
    return found('term', own, declared?.isTree ? [`${here}.ancestors.@id`] : []);
  }
  const type = TYPES[field.type];
  if (type) return found(type, [path]);
  const remedy =
    field.type === 'object' ? 'Name one of the fields below it.' : 'Ask the search server itself for this.';
  return badRequest(`The field "${path}" cannot be filtered, counted or sorted.`, remedy);
}

/** The columns that `fields:` asks for, which a target should have ready. */
export function declaredColumns(schema: IndexSchema): Column[] {
  const languages = schema.languages.length > 0 ? schema.languages : [NO_LANGUAGE];
  // A search reaches the ancestors through their field. Their own keys are mapped only for other programs.
  const trees = [...schema.declared].flatMap(([path, { isTree }]) =>
    isTree ? [`${path}.parents`, `${path}.ancestors`] : [],
  );
  const paths = [...schema.declared.keys()].filter((path) => !trees.some((tree) => `${path}.`.startsWith(`${tree}.`)));
  const own = paths.flatMap((path) =>
    languages.flatMap((language) => {
      const field = findField(schema, path, language);
      return field instanceof OrchestratorError || field.isProse ? [] : field.matched;
    }),
  );
  const all = [...own, ...derivedColumns(schema).map(({ column }) => column)];
  return [...new Map(all.map((column) => [column.path, column])).values()];
}
