import { DataFactory } from 'n3';
import type { Draft, Warning } from '../documents/document.js';
import { toScalar } from '../shapes/literal.js';
import { excerpt } from '../util/text.js';
import type { Diagnosis } from './findings.js';
import { type NamedField, valuesOf } from './named-fields.js';

const SHOWN_LENGTH = 60;

/** For a warning about a value that does not fit its field's `as`: the same with that value, which is kept as text. */
export function misfitOf({ message }: Warning, draft: Draft, fields: NamedField[]): Diagnosis | undefined {
  const field = fields.find(
    ({ path, adjustment }) => message.startsWith(`${path} `) && message.includes(`\`as: ${adjustment.options.as}\``),
  );
  if (!field) return undefined;
  const { form, adjustment } = field;
  const fits = (text: string): boolean =>
    !form.kind.startsWith('geo_') && toScalar(DataFactory.literal(text), form) !== undefined;
  const misfit = valuesOf(field, draft).find((value): value is string => typeof value === 'string' && !fits(value));
  return {
    message: misfit === undefined ? message : `${message} One is ${JSON.stringify(excerpt(misfit, SHOWN_LENGTH))}.`,
    remedy: 'Correct the data, or choose another `as`: docs/fields.md lists what each form takes.',
    place: adjustment.site.at('as').place,
  };
}
