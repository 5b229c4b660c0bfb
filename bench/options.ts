import { resolve } from 'node:path';
import { parseArgs } from 'node:util';

const ROOT = resolve(import.meta.dirname, '..');

export const STORES = { oxigraph: 'Oxigraph', fuseki: 'Fuseki', virtuoso: 'Virtuoso', embedded: 'Embedded' };
export type Store = keyof typeof STORES;
export type HttpStore = Exclude<Store, 'embedded'>;

const PARTS = ['headline', 'rerun', 'latency', 'batching', 'scale', 'changes', 'fields', 'console', 'queue'] as const;
export type PartName = (typeof PARTS)[number];

export const USAGE = `npm run bench -- [PART...] [OPTION...]

Parts: ${PARTS.join(', ')}; all by default. "report" runs nothing and prints the saved results.

  --stores A,B    of the headline and fields (default: ${Object.keys(STORES)}); the other parts use Oxigraph
  --count N       datasets (default: 20000); scale, changes, console and queue take ten times as many
  --rounds N      timed runs of each kind (default: 3)
  --warm N        passes that warm OpenSearch (default: 10); 0 also leaves the stores cold
  --results FILE  where results are merged by part (default: bench/results.json)
  --chart FILE    write the saved headline as an SVG chart
  --cli FILE      time another build (default: dist/cli/main.js)

WORKLOADS_DIR names the folder of the workloads (default: ../shared/workloads).
TEST_<NAME>_URL and TEST_<NAME>_PID name a running server to use. Its data is deleted.`;

function wholeNumber(name: string, text: string, least: number): number {
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`--${name} takes a whole number from ${least}`);
}

/** The chosen names, in the order of `known`. */
function choose<Name extends string>(known: readonly Name[], chosen: string[]): Name[] {
  const unknown = chosen.find((name) => !known.includes(name as Name));
  if (unknown !== undefined) throw new Error(`Unknown "${unknown}": choose from ${known.join(', ')}`);
  return known.filter((name) => chosen.includes(name));
}

export function parseOptions(args: string[]) {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      stores: { type: 'string', default: Object.keys(STORES).join() },
      count: { type: 'string', default: '20000' },
      rounds: { type: 'string', default: '3' },
      warm: { type: 'string', default: '10' },
      results: { type: 'string', default: resolve(ROOT, 'bench/results.json') },
      chart: { type: 'string' },
      cli: { type: 'string', default: resolve(ROOT, 'dist/cli/main.js') },
      help: { type: 'boolean' },
    },
  });
  const named = positionals.flatMap((list) => list.split(','));
  return {
    parts: choose(PARTS, named.length > 0 ? named.filter((name) => name !== 'report') : [...PARTS]),
    report: named.includes('report'),
    stores: choose(Object.keys(STORES) as Store[], values.stores.split(',')),
    count: wholeNumber('count', values.count, 1),
    rounds: wholeNumber('rounds', values.rounds, 1),
    warm: wholeNumber('warm', values.warm, 0),
    results: values.results,
    chart: values.chart,
    cli: resolve(values.cli),
    help: values.help,
    workloads: resolve(process.env.WORKLOADS_DIR || resolve(ROOT, '../shared/workloads')),
  };
}

export type Options = ReturnType<typeof parseOptions>;
