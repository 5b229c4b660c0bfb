import type { SourceFile } from '../config/resources.js';
import { OrchestratorError } from '../errors.js';
import { isObject } from '../util/json.js';
import { excerpt, lineAt, suggest } from '../util/text.js';
import type { Dialect, Variables } from './dialect.js';

const COMMENT = /<!--\/\*(?!\/).*?\*\/-->|\/\*\[-.*?-\]\*\//gs;
const OUTPUT = /\[\[\s*\$\{\s*([\w.]+)\s*\}\s*\]\]|\[\(\s*\$\{\s*([\w.]+)\s*\}\s*\)\]/g;
// `[[1, 2]]` is JSON and `[(a|b) ?x]` is SPARQL: only what holds a Thymeleaf expression or element is refused.
const UNSUPPORTED =
  /\[[[(][^\]\n]*?[$*#@~]\{.*|\[#\s*(?:th:|\w+:|[\]/]).*|\[\/(?:th:\w+)?\]|<\/?th:\w+.*|\s(?:th:|data-th-)[\w-]+\s*=\s*["'].*|<!--\/\*.*|\/\*\[[+-].*/;

/** The part of Thymeleaf that writes variables: `[[${a.b}]]`, `[(${a.b})]` and comments. */
export function compileThymeleaf({ file, text }: SourceFile, example: Variables): Dialect {
  // A comment keeps its line breaks, so that lines in errors are those of the file.
  const source = text.replace(COMMENT, (comment) => comment.replace(/[^\n]/g, ''));
  const fail = (offset: number, message: string, remedy: string): OrchestratorError =>
    new OrchestratorError('template_invalid', message, remedy, { file, line: lineAt(source, offset) });

  const unsupported = UNSUPPORTED.exec(source.replace(OUTPUT, (output) => output.replace(/[^\n]/g, '_')));
  if (unsupported) {
    const offset = unsupported.index + unsupported[0].search(/\S/);
    throw fail(
      offset,
      `This Thymeleaf is not supported: ${excerpt(source.slice(offset).split('\n', 1)[0] ?? '', 80)}`,
      'Only [[${a.b}]], [(${a.b})] and comments are. Rename the file to end in .njk and write {{ value }}, ' +
        '{% if x %}…{% endif %} or {% for x in xs %}…{% endfor %}.',
    );
  }
  for (const { 1: escaped, 2: raw, index } of source.matchAll(OUTPUT)) {
    let scope: unknown = example;
    for (const name of (escaped ?? raw ?? '').split('.')) {
      const known = isObject(scope) ? Object.keys(scope) : [];
      if (!known.includes(name)) throw fail(index, `"${name}" is not defined.`, suggest(name, known, 'variables here'));
      scope = (scope as Variables)[name];
    }
  }
  return {
    computesWithUri: undefined,
    render: (variables, slots) =>
      source.replace(OUTPUT, (_, escaped: string | undefined, raw: string) =>
        slots.put(
          asJava((escaped ?? raw).split('.').reduce<unknown>((scope, name) => (scope as Variables)[name], variables)),
        ),
      ),
  };
}

/** Thymeleaf prints nothing for null, and lists as Java does. */
function asJava(value: unknown): unknown {
  return Array.isArray(value) ? `[${value.join(', ')}]` : (value ?? '');
}
