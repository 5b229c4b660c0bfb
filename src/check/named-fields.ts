import { valueAtPath } from '../cases/paths.js';
import type { Draft } from '../documents/document.js';
import type { Adjustment } from '../shapes/adjustments.js';
import type { Position } from '../shapes/field.js';
import type { Form } from '../shapes/form.js';
import type { Json } from '../util/json.js';

/** A field that `fields:` names, with its dotted path in the documents. */
export interface NamedField {
  path: string;
  form: Form;
  adjustment: Adjustment;
}

export function namedFieldsOf({ fields }: Position, prefix = ''): NamedField[] {
  return fields.flatMap(({ key, form, adjustment, child }) =>
    adjustment
      ? [{ path: prefix + key, form, adjustment }, ...(child ? namedFieldsOf(child, `${prefix}${key}.`) : [])]
      : [],
  );
}

export function valuesOf({ path }: NamedField, { body }: Draft): Json[] {
  return [valueAtPath(body, path) ?? []].flat();
}
