import { distance } from 'fastest-levenshtein';
import { USUAL_PREFIXES } from './vocabulary.js';

const bare = (namespace: string): string => namespace.toLowerCase().replace(/^https?:\/\/(www\.)?|[#/]+$/g, '');

/** Whether a namespace is not another, but differs only by http or https, www, its last # or /, or two letters. */
export function isNearNamespace(written: string, meant: string): boolean {
  return written !== meant && distance(bare(written), bare(meant)) <= 2;
}

/** The remedy for an undeclared prefix. `declare` writes a declaration in the file's syntax. */
export function declarationOf(prefix: string, declare: (prefix: string, iri: string) => string): string {
  const usual = Object.hasOwn(USUAL_PREFIXES, prefix) ? USUAL_PREFIXES[prefix] : undefined;
  return `Correct the prefix, or declare it at the top: ${declare(prefix, usual ?? '…')}`;
}
