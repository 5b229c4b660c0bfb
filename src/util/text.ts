import { closest, distance } from 'fastest-levenshtein';

/** The 1-based line on which an offset falls. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

export function positionAt(text: string, offset: number): string {
  return `line ${lineAt(text, offset)}, column ${offset - text.slice(0, offset).lastIndexOf('\n')}`;
}

/** A remedy for a name that is not among the known ones. */
export function suggest(name: string, known: readonly string[], kind: string): string {
  if (known.length === 0) return `There are no ${kind}.`;
  const nearest = closest(name, known);
  const hint = distance(name, nearest) <= Math.max(2, name.length / 2) ? `Did you mean "${nearest}"? ` : '';
  return `${hint}The ${kind} are: ${known.join(', ')}.`;
}

/** Outside text for a message: one line of bounded length. */
export function excerpt(text: string, length = 300): string {
  const line = text
    .slice(0, length * 4)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return line.length > length ? `${line.slice(0, length)}…` : line;
}

/** V8's one copy of a string. It compares by pointer, and does not keep alive a larger text that it was cut from. */
export function interned(text: string): string {
  return Object.keys({ [text]: 0 })[0] as string;
}
