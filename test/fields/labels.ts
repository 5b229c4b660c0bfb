import fc from 'fast-check';
import { expect, it } from 'vitest';
import { patch, uris } from '../changes/following.js';
import { projectsOn } from '../runs/projects.js';
import { EX, thing } from '../support/project.js';

const SHAPES = thing('sh:path :theme');
const PATHS = [
  { label: ':name', ancestors: ':up' },
  { label: [':xl/:name', ':name'], ancestors: '^:down' },
  { label: '^:names/:name', ancestors: ':up|^:down' },
];

/** The line of an edit, as a triple of names. */
const concept = fc.constantFrom(':c0', ':c1', ':c2', ':c3', ':c4');
const triple = fc
  .oneof(
    fc.tuple(concept, fc.constantFrom(':up', ':down', ':xl', ':names'), concept),
    fc.tuple(concept, fc.constant(':name'), fc.constantFrom('"a"@en', '"b"@fr', '"c"')),
    fc.tuple(fc.constantFrom(':t0', ':t1', ':t2'), fc.constant(':theme'), concept),
  )
  .map((terms) => terms.join(' '));

/** What holds of labels on every store and target. `open` gives a store's configuration, and a way to replace its data. */
export function describeLabels(
  target,
  open: () => Promise<{ sparql: object; setData(turtle: string): unknown }>,
  numRuns: number,
) {
  const { project } = projectsOn(target);
  async function labelled(data, theme, entity = {}, rest = {}) {
    const store = await open();
    await store.setData(data);
    const made = await project({
      shapes: SHAPES,
      ...rest,
      config: { sparql: store.sparql },
      entity: { languages: ['fr', 'en'], fields: { theme }, ...entity },
    });
    return { ...made, setData: store.setData };
  }
  const node = (name, label?, ...parents) => ({
    '@id': EX + name,
    ...(label && { label: { fr: label, en: label } }),
    ...(parents.length > 0 && { parents: parents.map((parent) => EX + parent) }),
  });

  it.each([true, false])('finds ancestors through several parents and a loop, with batch: %s', async (batch) => {
    const data = `:a a :Thing ; :theme :x, :lone . :x :up :p, :q, :x, [ :name "restriction" ] ; :name "X" .
      :p :up :top ; :name "P" . :q :up :top . :top :up :x ; :name "Top" .`;
    const { fields } = await labelled(data, PATHS[0], { batch });
    expect((await fields('a')).theme).toEqual([
      node('lone'),
      {
        ...node('x', 'X', 'p', 'q'),
        ancestors: [node('p', 'P', 'top'), node('q', undefined, 'top'), node('top', 'Top', 'x')],
      },
    ]);
  });

  it('labels blank nodes and literals too (fault 7)', async () => {
    const { fields } = await labelled(
      ':a a :Thing ; :theme "Plain", [ :name "Blank"@en ; :up :p ] . :p :name "P" .',
      PATHS[0],
    );
    const { '@id': _, ...blank } = node('', 'Blank', 'p');
    expect((await fields('a')).theme).toEqual([
      { '@value': 'Plain', label: { fr: 'Plain', en: 'Plain' } },
      { ...blank, ancestors: [node('p', 'P')] },
    ]);
  });

  it.each([
    ['a patch', patch('D :p :name "Old"', 'A :p :name "New"')],
    ['its URI', uris('p')],
  ])(
    'builds exactly the documents below a renamed concept, from %s, whatever the CONSTRUCT makes of links',
    async (_, message) => {
      const data = (name) =>
        `:a a :Thing ; :about :x . :b a :Thing ; :about :p . :c a :Thing ; :about :y . :x :up :p . :p :name "${name}" .`;
      const files = {
        'c.sparql.njk': 'CONSTRUCT { <{{ uri }}> a :Thing ; :theme ?x } WHERE { <{{ uri }}> :about ?x }',
      };
      const { orchestrator, setData, found } = await labelled(
        data('Old'),
        PATHS[0],
        { construct: 'c.sparql.njk' },
        { files },
      );
      await orchestrator.indexAll();
      await setData(data('New'));
      expect((await orchestrator.notify(message)).counts).toMatchObject({ selected: 2, written: 2 });
      expect([await found('New'), await found('Old')]).toEqual([['a', 'b'], []]);
    },
  );

  it('follows a label that is a blank node of its own', async () => {
    const data = (name) => `:a a :Thing ; :theme :x . :b a :Thing . :x :xl [ :name "${name}" ] .`;
    const { orchestrator, setData, found } = await labelled(data('Old'), PATHS[1]);
    await orchestrator.indexAll();
    await setData(data('New'));
    expect((await orchestrator.notify(patch('D _:l :name "Old"', 'A _:l :name "New"'))).counts.selected).toBe(1);
    expect(await found('New')).toEqual(['a']);
  });

  it.each(PATHS)('follows random edits to %j', async (theme) => {
    const turtle = (lines) =>
      `:t0 a :Thing . :t1 a :Thing . :t2 a :Thing . ${[...lines].map((line) => `${line} .`).join(' ')}`;
    const lines = new Set([':t0 :theme :c0', ':t1 :theme :c1', ':t2 :theme :c2']);
    const { orchestrator, setData } = await labelled(turtle(lines), theme);
    await orchestrator.indexAll();
    let written = 0;
    const edits = fc.sample(fc.tuple(fc.uniqueArray(triple, { minLength: 1, maxLength: 3 }), fc.boolean()), {
      seed: Number(process.env.PROPERTY_SEED ?? 1),
      numRuns,
    });
    for (const [toggled, isPatch] of edits) {
      const rows = toggled.map((line) => (lines.delete(line) ? `D ${line}` : lines.add(line) && `A ${line}`));
      await setData(turtle(lines));
      const report = await orchestrator.notify(
        isPatch ? patch(...rows) : uris(...toggled.map((line) => line.slice(1, 3))),
      );
      written += report.counts.written;
      expect(report.warnings).toEqual([]);
      expect((await orchestrator.verify()).differences, `${rows} in ${[...lines]}`).toEqual([]);
    }
    expect(written).toBeGreaterThan(numRuns / 2);
  });
}
