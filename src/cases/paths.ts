import { languageTag } from '../config/schema.js';
import { NO_LANGUAGE } from '../documents/languages.js';
import type { FieldSchema, IndexSchema } from '../documents/schema.js';
import { fieldsAt, isFacetPath } from '../documents/schema-fields.js';
import { CONTEXT } from '../targets/seal.js';
import { isObject, type Json } from '../util/json.js';
import { suggest } from '../util/text.js';

const POSITION = /^\d+$/;
/** The fields whose inner keys no schema tells. */
const OPEN: FieldSchema['type'][] = ['json', 'unindexed', 'geo_point', 'geo_shape'];

/** What stands at a dotted path. A number picks an item; any other step past an array gives those of all items. */
export function valueAtPath(value: Json, path: string): Json | undefined {
  return follow(value, path.split('.'));
}

function follow(value: Json | undefined, steps: string[]): Json | undefined {
  const [step, ...rest] = steps;
  if (step === undefined) return value;
  if (Array.isArray(value)) {
    if (POSITION.test(step)) return follow(value[Number(step)], rest);
    const found = value.flatMap((item) => follow(item, steps) ?? []);
    return found.length > 0 ? found : undefined;
  }
  // A key in a facet's value may itself hold dots.
  for (let length = 1; isObject(value) && length <= steps.length; length++) {
    const key = steps.slice(0, length).join('.');
    if (Object.hasOwn(value, key)) return follow(value[key], steps.slice(length));
  }
  return undefined;
}

/**
 * Gives a remedy if no document of an index can have a path. `isProperty` tells the keys that shapes could give: a
 * case may well guard against a property that they leave out today.
 */
export function whyImpossible(
  path: string,
  schema: IndexSchema,
  isProperty: (key: string, isOfRoot: boolean) => boolean,
): string | undefined {
  let field: FieldSchema = schema.root;
  const passed: string[] = [];
  const steps = path.split('.');
  for (const [i, step] of steps.entries()) {
    const above = passed.join('.');
    if (OPEN.includes(field.type)) return undefined;
    if (i > 0 && POSITION.test(step)) continue;
    if (field.type === 'language_map') {
      if (step !== NO_LANGUAGE && languageTag.safeParse(step).data !== step)
        return `The keys of "${above}" are language tags in lower case, and ${NO_LANGUAGE}.`;
      field = { type: 'text' };
    } else if (field.type === 'object') {
      const fields: Map<string, FieldSchema> = new Map(fieldsAt(field, schema, above, passed.length));
      fields.delete(CONTEXT);
      const next = fields.get(step);
      if (!next) {
        const isLeftOut = !isFacetPath(above) && steps.slice(i).every((key, n) => isProperty(key, i + n === 0));
        return isLeftOut ? undefined : suggest(step, [...fields.keys()], above ? `fields of "${above}"` : 'fields');
      }
      field = next;
    } else return `"${above}" holds plain values, with no fields below them.`;
    passed.push(step);
  }
  return undefined;
}
