import { expect, it } from 'vitest';
import { EX } from '../support/project.js';
import { times, withData } from './support.js';

/** The notes of a run on what its documents may lack. */
const gapsOf = async (project: ReturnType<typeof withData>): Promise<string[]> =>
  (await project.run()).notes.filter((note) => note.startsWith('event: '));

it('follows parts and blank nodes to a depth of four, and names what it cuts', async () => {
  const project = withData(
    times(
      2,
      (i) => `:e${i} a :Event ; :location :p${i} ; :a [ :b [ :c [ :d [ :year 1501 ; :e [ :lost 1 ] ] ] ] ] .
        :p${i} :geo :g${i} . :g${i} :address :ad${i} ; :of :p${i} .
        :ad${i} :locality "Ghent" ; :country :be ; :box :x${i} . :be rdfs:label "Belgium" .
        :x${i} :size 2 ; :lid :l${i} . :l${i} :lost 1 .`,
    ),
  );
  const gaps = await gapsOf(project);
  const { document } = await (await project.index()).orchestrator.preview(`${EX}e0`);
  expect(document).toMatchObject({
    location: { geo: { address: { locality: 'Ghent', country: { label: { '@none': 'Belgium' } }, box: { size: 2 } } } },
    a: { b: { c: { d: { year: 1501 } } } },
  });
  expect(project.read('config.yaml')).toContain('max_depth: 4');
  expect(project.read('shapes.ttl')).toContain('[ sh:path :of ; sh:nodeKind sh:IRI');
  expect(gaps).toEqual([expect.stringContaining('do not follow a.b.c.d.e, location.geo.address.box.lid.')]);
});

it('says where given shapes and their data go past max_depth', async () => {
  const shapes = ':S sh:targetClass :Event ; sh:property [ sh:path :a ; sh:node :S ] .';
  const { notes } = await withData(':e0 a :Event ; :a [ :a [ :a [ :a 1 ] ] ] .', { shapes }).run();
  expect(notes).toEqual([expect.stringContaining('below a.a.a is past `max_depth`')]);
});

it('loses no other property to a quoted triple', async () => {
  const project = withData(times(2, (i) => `:e${i} a :Event ; :r << :a :b :c >> ; :offer [ :price 5 ] .`));
  expect(await gapsOf(project)).toEqual([expect.stringMatching(/Quoted triples.*#reifies/)]);
  expect(project.read('shapes.ttl').match(/(?<=sh:path )\S+/g)).toEqual([':offer', ':r', ':price']);
});

it('finds hundreds of rare properties, and rules out lists behind IRIs and literals unless it saw one', async () => {
  const project = withData(`
    ${times(1400, (i) => `:e${i} a :Event ${i < 550 ? `; :p${i} 1` : ''} .`)}
    :e0 :plain :v, "t" ; :listed :v, ("x" "y") .`);
  await project.run();
  const shapes = project.read('shapes.ttl');
  expect(shapes.match(/sh:path/g)).toHaveLength(552);
  expect(shapes).toContain('[ sh:path :plain ; sh:nodeKind sh:IRIOrLiteral ]');
  expect(shapes).toContain('[ sh:path :listed ]');
});
