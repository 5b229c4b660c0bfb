/* Which option a written key stands for, or was meant to. */
import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import { distinct } from '../util/collections.js';
import { isSlipOf } from '../util/spelling.js';
import { configSchema } from './schema.js';

/** What other programs call our options. */
const OTHER_NAMES: Readonly<Record<string, string[]>> = {
  shacl: ['shapes'],
  select: ['query'],
  body: ['template', 'file', 'query', 'sparql'],
  url: ['endpoint', 'uri', 'host', 'hosts', 'node'],
  elasticsearch: ['opensearch', 'elastic'],
  list: ['entities'],
  as: ['type'],
};

/** By the key that leads to it. Any other section goes by that key. */
const SECTION_NAMES: Readonly<Record<string, string>> = {
  '': 'the top level',
  sparql: 'a store',
  stores: 'a store',
  orchestrator: '`indexing.orchestrator`',
  list: 'an entity',
  facets: 'a facet',
  fields: 'a field under `fields`',
  polls: 'a poll',
};

export function unwrap(schema: z.ZodType | undefined): z.ZodType | undefined {
  const isWrapper =
    schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault;
  if (schema instanceof z.ZodPipe && schema.out instanceof z.ZodObject) return schema.out;
  return isWrapper ? unwrap(schema.unwrap() as z.ZodType) : schema;
}

const fold = (key: string): string => key.replace(/[-_]/g, '').toLowerCase();

/** As in Spring, case, `-` and `_` do not matter. */
export function optionFor(spelled: string, section: z.ZodObject): string | undefined {
  return Object.keys(section.shape).find((known) => fold(known) === fold(spelled));
}

function sectionsBelow(schema: z.ZodType | undefined, key: string): [z.ZodObject, string][] {
  const inner = unwrap(schema);
  if (inner instanceof z.ZodArray) return sectionsBelow(inner.element as z.ZodType, key);
  if (inner instanceof z.ZodRecord) return sectionsBelow(inner.valueType as z.ZodType, key);
  if (!(inner instanceof z.ZodObject)) return [];
  const below = Object.entries<z.ZodType>(inner.shape).flatMap(([name, child]) => sectionsBelow(child, name));
  return [[inner, SECTION_NAMES[key] ?? `\`${key}\``], ...below];
}

const SECTIONS = new Map(sectionsBelow(configSchema, ''));

export function nameOfSection(section: z.ZodObject): string {
  return SECTIONS.get(section) ?? 'this section';
}

/** The names of the sections that have an option. */
export function homesOf(spelled: string): string[] {
  return distinct([...SECTIONS].flatMap(([section, name]) => (optionFor(spelled, section) ? name : [])));
}

/** Of the options that a section lacks, the one that an unknown key very likely stands for. */
export function intendedOption(spelled: string, absent: string[]): string | undefined {
  const key = fold(spelled);
  const renamed = absent.find((option) => OTHER_NAMES[option]?.includes(key));
  if (renamed || homesOf(spelled).length > 0) return renamed;
  const slips = absent.filter((option) => isSlipOf(key, fold(option)));
  if (slips.length > 0) return closest(key, slips);
  // As in `indexName` and `shacl_file`.
  return absent.find((option) => key === `${fold(option)}name` || key === `${fold(option)}file`);
}
