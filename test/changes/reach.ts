import fc from 'fast-check';
import { expect } from 'vitest';
import { Concerns } from '../../src/changes/concerns.js';
import { readChange } from '../../src/changes/formats/read.js';
import { reach } from '../../src/changes/reverse.js';
import { ANY_SOURCE, sourceOf } from '../../src/documents/sources.js';
import { hasCode } from '../../src/errors.js';
import { compileTracer } from '../../src/pipeline/tracer.js';
import { readsOf } from '../../src/sparql/reads/reads.js';
import type { Store } from '../../src/sparql/store.js';
import { parseQuery } from '../../src/sparql/syntax.js';
import { dice, type GeneratedQuery, graphs, ROOTS } from '../sparql/generator.js';
import { askEach } from '../sparql/law.js';
import { canonical, collect, query } from '../sparql/support.js';
import { edit, FORMATS, linesOf, report } from './edits.js';

const isOwn = (line: string, root: string) => line.startsWith(`<${root}>`) && !/\/g\d> \.$/.test(line);

/** The same pattern as a select, with a variable in the URI's place. */
function asSelection({ text }: GeneratedQuery): string | undefined {
  const select = text
    .replace(/^SELECT .*?((?:FROM \S+ (?:\S+ )*?)?WHERE \{.*\})[^}]*$/, 'SELECT ?key $1')
    .replaceAll('$U', '?key');
  return select.startsWith('SELECT ?key') && !select.includes('{{') && !('reason' in parseQuery(query(select).example))
    ? select
    : undefined;
}

/**
 * Whichever URIs get another answer after some edits are among those that the edits are followed to, however late.
 * `load` takes N-Quads. `oracle` gives the store whose answers count. The result counts the cases.
 */
export async function checkReach(
  load: (nquads: string) => Promise<Store>,
  oracle: (nquads: string) => Store,
  queries: fc.Arbitrary<GeneratedQuery>,
  numRuns: number,
) {
  const seen = { changed: 0, narrowed: 0, spared: 0, refused: 0 };
  const property = fc.asyncProperty(graphs, graphs, queries, dice(100), async (first, second, generated, d) => {
    const selection = d.chance(25) && asSelection(generated);
    const text = selection || generated.unsliced || generated.text;
    const answers = async (lines: Set<string>): Promise<string[]> => {
      const store = oracle([...lines].join('\n'));
      if (!selection) return (await askEach(store, generated.type, text)).map((tuples) => canonical(tuples).join());
      const keys = (await store.select(query(text).example)).rows.map(({ key }) => key?.id);
      return ROOTS.map((root) => (keys.includes(root) ? 'selected' : ''));
    };
    const data = new Set(linesOf(first));
    const format = d.pick(...FORMATS, 'patch', 'uris');
    const role = selection ? 'select' : 'facet';
    const described = (store: Store): any => [{ ...readsOf(query(text), selection ? 'key' : undefined), store, role }];
    const before = await answers(data);
    const tracer =
      format === 'uris' && (await compileTracer(described(oracle([...data].join('\n'))), { batch: false }));
    const sources = tracer ? await tracer.after(ROOTS) : [];
    const messages = d.times(1, 3, () => report(format, edit(d, data, linesOf(second)), data));
    const after = await answers(data);
    // Oxigraph's empty path needs its node in the graph. A URI that is only an object there is not traced for that.
    const isTraced = (root: string) => !tracer || !hasPresence || [...data].some((line) => isOwn(line, root));
    const hasPresence = described(undefined)[0].edges.some(({ isPresence }) => isPresence);
    const changed = ROOTS.filter((root, i) => before[i] !== after[i] && isTraced(root));
    if (changed.length === 0) return;
    seen.changed++;

    const entity: any = { name: 'thing', dependencies: { queries: described(await load([...data].join('\n'))) } };
    const { keys, hints, passes } = new Concerns([entity]).of(messages.map(readChange));
    if (passes.size > 0) return;
    const named = messages.flatMap((message: any) => message.uris ?? []).map(sourceOf);
    const isStored = (i: number) => !selection || before[i] !== '';
    const stored = ROOTS.filter(
      (_, i) => isStored(i) && sources[i]?.some((one) => [ANY_SOURCE, ...named].includes(one)),
    );
    const reached = await collect(
      reach(
        entity.dependencies,
        [...hints].map((hint) => JSON.parse(hint)),
      ),
    ).catch((error) => {
      if (!hasCode(error, 'store_refused')) throw error;
      seen.refused++;
      return [ROOTS];
    });
    const found = [...keys, ...stored, ...reached.flat()];
    const story = `${text}\n${JSON.stringify(messages)}\n${[...data].join('\n')}`.replaceAll('http://example.org/', '');
    expect(
      changed.filter((root) => !found.includes(root)),
      story,
    ).toEqual([]);
    seen.narrowed++;
    seen.spared += ROOTS.filter((root) => !found.includes(root)).length;
  });
  await fc.assert(property, { seed: Number(process.env.PROPERTY_SEED ?? 1), numRuns, endOnFailure: true });
  return seen;
}
