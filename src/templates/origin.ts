import type { SourceFile } from '../config/resources.js';
import type { Place } from '../errors.js';

/** The tags of both dialects. */
const TAG = /\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}|\[\[\$\{.*?\]\]|\[\(\$\{.*?\)\]|<!--\/\*.*?\*\/-->/;

function hasInOrder(text: string, pieces: string[]): boolean {
  let from = 0;
  return pieces.every((piece) => {
    const at = text.indexOf(piece, from);
    from = at + piece.length;
    return at >= 0;
  });
}

/**
 * Where a line of a template's output was written. Includes and loops shift the lines, so it is the source line that
 * shares most fixed text with it. The first source is the template itself.
 */
export function originOf(output: string, line: number, sources: SourceFile[]): Place {
  const rendered = output.split('\n').slice(0, line);
  const wanted = rendered.at(-1) ?? '';
  const fitting = sources.flatMap(({ file, text }) =>
    text.split('\n').flatMap((written, i) => {
      const pieces = written.split(TAG).map((piece) => piece.trim());
      const shared = pieces.join('').length;
      return shared > 0 && hasInOrder(wanted, pieces) ? { file, line: i + 1, shared } : [];
    }),
  );
  const most = Math.max(...fitting.map(({ shared }) => shared));
  const best = fitting.filter(({ shared }) => shared === most);
  const occurrence = rendered.filter((one) => one.trim() === wanted.trim()).length;
  const found = best[occurrence - 1] ?? best.at(-1);
  if (found) return { file: found.file, line: found.line };
  const [own] = sources;
  return { file: own?.file, line: Math.min(line, own?.text.trimEnd().split('\n').length ?? line) };
}
