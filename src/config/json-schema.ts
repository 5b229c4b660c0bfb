import { z } from 'zod';
import { unwrap } from './keys.js';
import { configSchema } from './schema.js';

type Described = Record<string, unknown>;

const FROM_ENVIRONMENT = { type: 'string', pattern: '\\$\\{' };

/** The configuration's JSON Schema, for editors. It takes the spellings that the loader takes, and offers one. */
export function configJsonSchema(): object {
  return { $schema: 'http://json-schema.org/draft-07/schema#', title: 'Index Orchestrator', ...describe(configSchema) };
}

function describe(schema: z.ZodType): Described {
  const { success, data } = schema.safeParse(undefined);
  const hasDefault = success && data !== undefined && typeof data !== 'object';
  return { description: schema.description, ...(hasDefault && { default: data }), ...formOf(schema) };
}

function formOf(schema: z.ZodType): Described {
  const inner = unwrap(schema) as z.ZodType;
  const takes = (value: unknown): boolean => schema.safeParse(value).success;
  if (inner instanceof z.ZodObject)
    return takes(false) ? { anyOf: [{ const: false }, objectOf(inner)] } : objectOf(inner);
  if (inner instanceof z.ZodRecord)
    return { type: ['object', 'null'], additionalProperties: formOf(inner.valueType as z.ZodType) };
  if (inner instanceof z.ZodArray) return { type: ['array', 'null'], items: formOf(inner.element as z.ZodType) };
  if (inner instanceof z.ZodUnknown) return {};
  const out = inner instanceof z.ZodPipe ? inner.out : undefined;
  if (out instanceof z.ZodArray) return { type: ['string', 'array', 'null'], items: formOf(out.element as z.ZodType) };
  if (out instanceof z.ZodEnum)
    return { anyOf: [{ enum: out.options }, spelledAs(out.options.map(String)), FROM_ENVIRONMENT] };
  return takes(true)
    ? {
        anyOf: [
          { type: ['boolean', 'null'] },
          spelledAs(['true', 'false', 'yes', 'no', 'on', 'off']),
          FROM_ENVIRONMENT,
        ],
      }
    : { type: ['string', 'number', 'null'] };
}

const inAnyCase = (word: string): string =>
  word.replace(/[a-z]/gi, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`);

function spelledAs(words: string[]): Described {
  return { type: 'string', pattern: `^(${words.map(inAnyCase).join('|')})$` };
}

function objectOf({ shape }: z.ZodObject): Described {
  const options = Object.entries<z.ZodType>(shape);
  const others = options.map(([key]) =>
    key
      .split('_')
      .map((word, i) => (i > 0 ? `[-_]?${inAnyCase(word[0] ?? '')}${word.slice(1)}` : word))
      .join(''),
  );
  return {
    type: ['object', 'null'],
    properties: Object.fromEntries(options.map(([key, option]) => [key, describe(option)])),
    patternProperties: { [`^(<<|(${others.join('|')})(\\..+)?)$`]: {} },
    additionalProperties: false,
  };
}
