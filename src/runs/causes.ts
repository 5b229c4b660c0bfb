import { splitIri } from '../rdf/iri.js';
import { digest } from '../targets/seal.js';
import { distinct, getOrAdd } from '../util/collections.js';
import type { Cause, Failure } from './report.js';

const MAX_CAUSES = 50;
/** Long messages are cut, at a place that depends on the length of the values before it. */
const COMPARED_LENGTH = 200;
const OTHERS = { message: 'Failures of other causes.', remedy: 'Each of them has its own message and remedy.' };

/** Looks like a value, but tells causes apart: the name of a facet, a field or a property, and an HTTP status. */
const TELLING = [
  /facet "[^"]*"/,
  /<[^\s<>]*> breaks/,
  /(?:parse field|mapper|of type) \[[^\]]*\]/,
  /(?:[Ss]tatus|[Cc]ode|HTTP(?:\/[\d.]+)?|answer(?:ed|ing)|with|returned|failed)"?:? ?[45]\d\d\b(?! [a-z]*s\b)/,
  /[45]\d\d(?= [A-Z][a-z])/,
];
const VARYING = [
  /"(?:[^"\\]|\\.)*(?:"|$)/,
  /(?<!\w)'.*?(?:'(?!\w)|$)/,
  /\[[^\]]*(?:\]|$)/,
  /(?:\b[a-z][a-z\d+.-]*:\/\/|\burn:|\b_:)[^\s<>"]*[^\s<>",.:;)]/,
  /(?<![\w-])[\w-]*\d(?:[.,:]?[\w-])*/,
];
const anyOf = (patterns: RegExp[]): string => patterns.map(({ source }) => source).join('|');
const PARTS = new RegExp(`(${anyOf(TELLING)})|${anyOf(VARYING)}`, 'g');

/** A message without what varies from one document to the next. */
export function patternOf(message: string, key: string): string {
  const { local } = splitIri(key);
  const masked = message
    .replaceAll(/^\w+:./.test(key) ? key : '\0', 'urn:key')
    .replace(PARTS, (_, telling?: string) => telling ?? '*')
    .replace(/[\p{L}_-]{3,}/gu, (word) => (word === local ? '*' : word));
  // One document may break a rule once, and another five times.
  return distinct(masked.split(/(?<=\.) /))
    .join(' ')
    .slice(0, COMPARED_LENGTH);
}

const idOf = (...parts: string[]): string => digest(JSON.stringify(parts)).slice(0, 12);

/** Groups the failures of a run. Past a limit, new causes share one group for each entity, step and code. */
export class Causes {
  private readonly groups = new Map<string, Cause>();

  add({ key, ...failure }: Omit<Failure, 'id' | 'cause'>): Cause {
    const { entity, step, code, message } = failure;
    return this.include({ ...failure, id: idOf(entity, step, code, patternOf(message, key)), count: 1 });
  }

  /** Gives the group that it has joined. */
  include(cause: Cause): Cause {
    const { entity, step, code } = cause;
    const isListed = this.groups.has(cause.id) || this.groups.size < MAX_CAUSES;
    const joined = isListed ? cause : { ...OTHERS, id: idOf(entity, step, code), entity, step, code };
    const group = getOrAdd(this.groups, joined.id, () => ({ ...joined, count: 0 }));
    group.count += cause.count;
    return group;
  }

  /** Takes over the groups of the same run as they are, however many. */
  restore(causes: Cause[]): void {
    for (const cause of causes) this.groups.set(cause.id, { ...cause });
  }

  toJSON(): Cause[] {
    return [...this.groups.values()].sort((a, b) => b.count - a.count);
  }
}
