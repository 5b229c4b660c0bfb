import nunjucks from 'nunjucks';
import type { Resources, SourceFile } from '../config/resources.js';
import { messageOf, OrchestratorError } from '../errors.js';
import { getOrAdd } from '../util/collections.js';
import type { Dialect, Slots, Variables } from './dialect.js';
import { SLOT } from './escape.js';

interface SyntaxNode {
  typename: string;
  lineno: number;
  value?: unknown;
  template?: SyntaxNode;
  [field: string]: unknown;
}
type RenderFunction = (env: unknown, context: unknown, frame: unknown, runtime: unknown, done: unknown) => void;

// Exported by Nunjucks but missing from its type definitions.
const { compiler, parser, runtime } = nunjucks as unknown as {
  compiler: { compile(text: string, filters: [], extensions: [], name: string, options: object): string };
  parser: { parse(text: string): SyntaxNode };
  runtime: typeof nunjucks.runtime & { ensureDefined(value: unknown, line: number, column: number): unknown };
};
const OPTIONS = { autoescape: false, throwOnUndefined: true, dev: true };
/** Nodes whose output becomes a value, which can then be filtered or tested. */
const CAPTURING = new Set(['Capture', 'Macro', 'Caller', 'Super']);

export function compileNunjucks(source: SourceFile, uriNames: string[], resources: Resources): Dialect {
  let slots: Slots;
  // Nunjucks passes every `{{ value }}` through `suppressValue`; a runtime of our own leaves the shared one untouched.
  const slotRuntime = {
    ...runtime,
    suppressValue: (value: unknown) =>
      value instanceof runtime.SafeString || String(value).includes(SLOT) ? String(value) : slots.put(value),
    ensureDefined: (value: unknown, line: number, column: number) =>
      slots.isTrial && computesWithUri ? (value ?? 'x') : runtime.ensureDefined(value, line, column),
  };
  const sources = new Map([[source.file, source]]);
  const load = (name: string): SourceFile => getOrAdd(sources, name, () => resources.read(name, { file: source.file }));

  const loader = {
    getSource(name: string): nunjucks.LoaderSource {
      const { file, text } = load(name);
      const code: { root: RenderFunction } = new Function(compiler.compile(text, [], [], file, OPTIONS))();
      const root: RenderFunction = (env, context, frame, _, done) => code.root(env, context, frame, slotRuntime, done);
      return { src: { type: 'code', obj: { ...code, root } } as unknown as string, path: file, noCache: false };
    },
  };
  const environment = new nunjucks.Environment(loader, OPTIONS);
  // As a slot, the JSON of `{{ value | dump }}` would be quoted a second time.
  environment.addFilter('dump', (value: unknown) => new runtime.SafeString(JSON.stringify(value)));
  // A filter on captured output must see the values, not their slots.
  const getFilter = environment.getFilter.bind(environment);
  environment.getFilter = (name) => {
    const filter = getFilter(name);
    return function (this: unknown, input: unknown, ...rest: unknown[]) {
      const isSafe = input instanceof runtime.SafeString;
      const plain = isSafe || typeof input === 'string' ? slots.restore(String(input)) : input;
      return filter.call(this, isSafe ? new runtime.SafeString(String(plain)) : plain, ...rest);
    };
  };

  /** Searches a file, and those that it includes, for a use of the URI other than `{{ uri }}`. */
  function findComputation(name: string, captured: boolean, including: string[]): string | undefined {
    if (including.includes(name)) return undefined;
    const { file, text } = load(name);
    let found: string | undefined;
    const visit = (node: SyntaxNode, parent: SyntaxNode | undefined, isCaptured: boolean): void => {
      const isSymbol = node.typename === 'Symbol';
      const isUri = isSymbol && uriNames.includes(String(node.value));
      if ((isUri && (isCaptured || parent?.typename !== 'Output')) || (isSymbol && node.value === 'super')) {
        found ??= `${file}:${node.lineno + 1} computes with \`${node.value}\` instead of only writing it`;
      }
      if (node.template?.typename === 'Literal') {
        const other = String(node.template.value);
        const isAbsent = node.ignoreMissing && !resources.find(other);
        if (!isAbsent) resources.locate(other, { file, line: node.lineno + 1 });
        if (!isAbsent)
          found ??= findComputation(other, isCaptured || /Import/.test(node.typename), [...including, name]);
      } else if (node.template) found ??= `${file}:${node.lineno + 1} includes a file whose name is computed`;
      for (const child of Object.values(node).flat()) {
        if ((child as SyntaxNode | null)?.typename) {
          visit(child as SyntaxNode, node, isCaptured || CAPTURING.has(node.typename));
        }
      }
    };
    visit(
      reporting(file, text, () => parser.parse(text)),
      undefined,
      captured,
    );
    return found;
  }

  const computesWithUri = findComputation(source.file, false, []);
  return {
    computesWithUri,
    render(variables: Variables, current: Slots): string {
      slots = current;
      return reporting(source.file, source.text, () => environment.render(source.file, variables));
    },
  };
}

function reporting<T>(file: string, text: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof OrchestratorError) throw error;
    const reason = messageOf(error)
      .split('\n')
      .at(-1)
      ?.trim()
      .replace(/^Error: /, '');
    const line =
      (error as { lineno?: number }).lineno ||
      (/end of (file|comment)/.test(`${reason}`) ? text.trimEnd().split('\n').length : 1);
    throw new OrchestratorError(
      'template_invalid',
      `The template does not work: ${reason}.`,
      'Templates see `uri` and `entityConfig`. Write SPARQL\'s own "{{" and "{#" with a space between the two.',
      { file, line },
    );
  }
}
