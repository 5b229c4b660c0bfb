import nunjucks from 'nunjucks';
import type { Resources, SourceFile } from '../config/resources.js';
import { messageOf, OrchestratorError } from '../errors.js';
import { distinct, getOrAdd } from '../util/collections.js';
import { lineAt } from '../util/text.js';
import type { Dialect, Slots, Variables } from './dialect.js';
import { SLOT } from './escape.js';

interface SyntaxNode {
  typename: string;
  lineno: number;
  value?: unknown;
  template?: SyntaxNode;
  [field: string]: unknown;
}
type Done = (error: unknown, output?: string) => void;
type RenderFunction = (env: unknown, context: unknown, frame: unknown, runtime: unknown, done: Done) => void;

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
  /** Of the innermost file that failed. Nunjucks itself reports the outermost. */
  let failure: OrchestratorError | undefined;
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
      const root: RenderFunction = (env, context, frame, _, done) => {
        // The rest of an including file runs within `done`, so its errors come back through here.
        let hasEnded = false;
        code.root(env, context, frame, slotRuntime, (error, output) => {
          if (error && !hasEnded) failure ??= templateError({ file, text }, uriNames, error);
          hasEnded = true;
          done(error, output);
        });
      };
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
      const filter = node.typename === 'Filter' && String((node.name as SyntaxNode).value);
      if (filter)
        reporting(
          () => getFilter(filter),
          (error) => templateError({ file, text }, uriNames, error, node.lineno + 1),
        );
      const other = node.template?.typename === 'Literal' ? String(node.template.value) : undefined;
      if (other !== undefined && (!node.ignoreMissing || resources.find(other))) {
        resources.locate(other, { file, line: node.lineno + 1 });
        const inner = findComputation(other, isCaptured || /Import/.test(node.typename), [...including, name]);
        found ??= inner;
      }
      if (node.template && other === undefined)
        found ??= `${file}:${node.lineno + 1} includes a file whose name is computed`;
      for (const child of Object.values(node).flat()) {
        if ((child as SyntaxNode | null)?.typename) {
          visit(child as SyntaxNode, node, isCaptured || CAPTURING.has(node.typename));
        }
      }
    };
    visit(
      reporting(
        () => parser.parse(text),
        (error) => templateError({ file, text }, uriNames, error),
      ),
      undefined,
      captured,
    );
    return found;
  }

  const computesWithUri = findComputation(source.file, false, []);
  return {
    computesWithUri,
    included: () => [...sources.values()].slice(1),
    render(variables: Variables, current: Slots): string {
      slots = current;
      failure = undefined;
      return reporting(
        () => environment.render(source.file, variables),
        (error) => failure ?? templateError(source, uriNames, error),
      );
    },
  };
}

function reporting<T>(work: () => T, explain: (error: unknown) => OrchestratorError): T {
  try {
    return work();
  } catch (error) {
    throw explain(error);
  }
}

function templateError(
  { file, text }: SourceFile,
  uriNames: string[],
  error: unknown,
  line = (error as { lineno?: number }).lineno,
): OrchestratorError {
  const reason = messageOf(error).replace(/^.*\n\s*(Error: )?/s, '');
  const written = /undefined value/.test(reason) && line ? (text.split('\n')[line - 1] ?? '') : '';
  const values = [...written.matchAll(/\{\{.*?\}\}/g)].map(([value]) => value);
  if (values.length > 0) {
    const remedy =
      uriNames.length > 0
        ? 'Write {{ uri }} for the URI of the document, or {{ entityConfig.name }} and the like for an option.'
        : 'This query lists the URIs, and is given none. Write a variable such as ?uri.';
    return new OrchestratorError(
      'template_invalid',
      `${distinct(values).join(' or ')} has an undefined value.`,
      remedy,
      { file, line },
    );
  }
  return new OrchestratorError(
    'template_invalid',
    `The template does not work: ${reason}.`,
    'Templates see `uri` and `entityConfig`. Write SPARQL\'s own "{{" and "{#" with a space between the two.',
    { file, line: line || (/end of (file|comment)/.test(reason) ? lineAt(text, text.trimEnd().length) : 1) },
  );
}
