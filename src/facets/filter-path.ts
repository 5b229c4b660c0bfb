import { isObject, type Json } from '../util/json.js';

type Pattern = (RegExp | '**')[];

/**
 * Elasticsearch's `filter_path`, applied here. The server's own would also drop what tells a failed or partial answer
 * from an empty one, and in a batch it would shift positions.
 */
export class FilterPath {
  /** The paths to keep; none means all. */
  readonly includes: string[];
  /** Set if the filter is one path without wildcards. */
  readonly onlyPath: string[] | undefined;
  private readonly keep: Pattern[];
  private readonly drop: Pattern[];

  constructor(parameter: string) {
    const paths = parameter
      .split(',')
      .map((path) => path.trim())
      .filter(Boolean);
    this.includes = paths.filter((path) => !path.startsWith('-'));
    this.keep = this.includes.map(toPattern);
    this.drop = paths.filter((path) => path.startsWith('-')).map((path) => toPattern(path.slice(1)));
    this.onlyPath = paths.length === 1 && /^[^*-][^*]*$/.test(parameter) ? paths[0]?.split('.') : undefined;
  }

  apply(answer: Json): Json | undefined {
    if (this.onlyPath) return pick(answer, this.onlyPath);
    const rest = this.drop.length > 0 ? filter(answer, this.drop, false) : answer;
    return rest !== undefined && this.keep.length > 0 ? filter(rest, this.keep, true) : rest;
  }
}

function toPattern(path: string): Pattern {
  const glob = (part: string): RegExp => new RegExp(`^${part.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`);
  return path.split('.').map((part) => (part === '**' ? part : glob(part)));
}

/** What stands at a path. Past an array, that is an array of what stands in each element. */
function pick(value: Json, path: string[], start = 0): Json | undefined {
  if (start === path.length) return value;
  if (Array.isArray(value)) {
    const found = value.flatMap((item) => pick(item, path, start) ?? []);
    return found.length > 0 ? found : undefined;
  }
  // A key of a source may itself hold dots.
  let key = '';
  for (let end = start; isObject(value) && end < path.length; end++) {
    key = end === start ? (path[end] as string) : `${key}.${path[end]}`;
    if (Object.hasOwn(value, key)) return pick(value[key] as Json, path, end + 1);
  }
  return undefined;
}

function advance([first, ...rest]: Pattern, key: string): Pattern[] {
  if (first === '**') return [[first, ...rest], ...(rest.length > 0 ? advance(rest, key) : [[]])];
  return first?.test(key) ? [rest] : [];
}

function filter(value: Json, patterns: Pattern[], keepsMatches: boolean): Json | undefined {
  if (patterns.some((pattern) => pattern.length === 0)) return keepsMatches ? value : undefined;
  if (patterns.length === 0 || typeof value !== 'object' || value === null) return keepsMatches ? undefined : value;
  const entries = Object.entries(value).flatMap(([key, child]) => {
    const next = Array.isArray(value) ? patterns : patterns.flatMap((pattern) => advance(pattern, key));
    const kept = filter(child, next, keepsMatches);
    return kept === undefined ? [] : [[key, kept] as const];
  });
  if (keepsMatches && entries.length === 0) return undefined;
  return Array.isArray(value) ? entries.map(([, kept]) => kept) : Object.fromEntries(entries);
}
