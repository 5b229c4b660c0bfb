import { defineScalarTag, FAILSAFE_SCHEMA, load, mergeTag, NOT_RESOLVED, realMapTag } from 'js-yaml';
import { DataFactory } from 'n3';
import type { SourceFile } from '../config/resources.js';
import { parseYaml } from '../config/yaml.js';
import { toNumber } from '../rdf/literals.js';
import { XSD } from '../rdf/vocabulary.js';
import type { Json } from '../util/json.js';

const NUMERAL = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** A number, boolean or null without quotes. It keeps its text, since the year 1572 is a string in a document. */
export class Unquoted {
  constructor(
    readonly text: string,
    readonly value: number | boolean | null,
  ) {}

  toString(): string {
    return this.text;
  }

  toJSON(): Json {
    return this.value;
  }
}

/** A value as a case or an expected document gives it. */
export type Written = Json | Unquoted | Written[] | WrittenObject;
export interface WrittenObject {
  [key: string]: Written;
}

export function isMapping(value: unknown): value is WrittenObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Unquoted);
}

export function toJson(value: Written): Json {
  return JSON.parse(JSON.stringify(value));
}

/** Only JSON's spellings count, so `007`, `no` and dates stay text. So do numbers that would lose digits. */
function resolveUnquoted(text: string): Unquoted | null | typeof NOT_RESOLVED {
  if (text === '') return null;
  if (/^(true|false|null)$/.test(text)) return new Unquoted(text, JSON.parse(text));
  const number = NUMERAL.test(text) && toNumber(DataFactory.literal(text, DataFactory.namedNode(`${XSD}decimal`)));
  return typeof number === 'number' && Number.isFinite(number) ? new Unquoted(text, number) : NOT_RESOLVED;
}

// Real maps, because YAML resolves keys as it does values.
const SCHEMA = FAILSAFE_SCHEMA.withTags(
  mergeTag,
  realMapTag,
  defineScalarTag('!unquoted', { implicit: true, resolve: resolveUnquoted, identify: () => false }),
);

function withTextKeys(value: unknown): Written {
  if (Array.isArray(value)) return value.map(withTextKeys);
  if (!(value instanceof Map)) return value as Written;
  return Object.fromEntries([...value].map(([key, inner]) => [String(key), withTextKeys(inner)]));
}

export function parseCaseYaml(source: SourceFile): Written {
  // The configuration's reader words the faults of syntax, but does not tell 7 from "7".
  parseYaml(source);
  return withTextKeys(load(source.text, { schema: SCHEMA }));
}
