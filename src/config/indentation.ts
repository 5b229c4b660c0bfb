import { OrchestratorError } from '../errors.js';
import { distinct } from '../util/collections.js';
import { homesOf } from './keys.js';
import type { SourceFile } from './resources.js';

const KEY_LINE = /^([ \t]*)(- +)?([\w-]+)[\w.-]*:(?:\s|$)/;

/** A file with one option indented otherwise, and the fault that it had if that is how it was meant. */
export interface Reindented {
  key: string;
  source: SourceFile;
  fault: OrchestratorError;
}

const indentOf = (line: string): number => line.search(/[^ \t]|$/);

/** The ways to put the option on a line at another level of the file, alone or with the lines below it; nearest first. */
export function reindentings({ file, text }: SourceFile, line: number): Reindented[] {
  const lines = text.split('\n');
  const [, indent = '', dash, key = ''] = KEY_LINE.exec(lines[line - 1] ?? '') ?? [];
  const homes = homesOf(key);
  if (homes.length === 0) return [];
  const hasTab = indent.includes('\t');
  const blockEnd = lines.findIndex((one, i) => i >= line && /^\s*[^\s#]/.test(one) && indentOf(one) <= indent.length);
  const columns = lines.flatMap((one) =>
    KEY_LINE.test(one) ? [indentOf(one), one.search(/\w/), indentOf(one) + 2] : [],
  );
  return distinct(columns)
    .filter((column) => hasTab || column !== indent.length)
    .sort((a, b) => Math.abs(a - indent.length) - Math.abs(b - indent.length))
    .flatMap((column) =>
      distinct([line, blockEnd < 0 ? lines.length : blockEnd]).map((end): Reindented => {
        const moved = (one: string): string =>
          ' '.repeat(Math.max(0, indentOf(one) - indent.length + column)) + one.slice(indentOf(one));
        const how = hasTab ? 'with a tab, which YAML forbids' : column < indent.length ? 'too far' : 'too little';
        const fault = new OrchestratorError(
          'config_invalid',
          `\`${dash ? '- ' : ''}${key}\` is indented ${how}. It belongs to ${homes.join(' or ')}.`,
          `Indent it by ${column} spaces${end > line ? ', and move the lines below it along' : ''}.`,
          { file, line },
        );
        const mended = lines.map((one, i) => (i >= line - 1 && i < end ? moved(one) : one));
        return { key, source: { file, text: mended.join('\n') }, fault };
      }),
    );
}

/** The line of the key before a line. A parser often notices a wrong level only at the next key. */
export function keyLineBefore({ text }: SourceFile, line: number): number {
  return text.split('\n').findLastIndex((one, i) => i < line - 1 && KEY_LINE.test(one)) + 1;
}
