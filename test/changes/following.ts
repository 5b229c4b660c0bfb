import { expect, it, vi } from 'vitest';
import { gateAt, projectsOn } from '../runs/projects.js';
import { faultyStore } from '../support/http.js';
import { EX, open, thing, things } from '../support/project.js';

/** Rows of RDF Patch, with `:name` for an IRI of ours. */
export const patch = (...rows) =>
  rows
    .map(
      (row) =>
        `${row.replace(/(?<![\w_]):(\w+)/g, `<${EX}$1>`).replace(/ a /, ' <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> ')} .`,
    )
    .join('\n');
export const uris = (...names) => ({ uris: names.map((name) => EX + name) });
export const drained = (orchestrator) =>
  vi.waitFor(async () => expect(await orchestrator.changes()).toMatchObject({ waiting: 0, lagMs: 0 }), {
    timeout: 20_000,
  });

const NAME = 'sh:path :name ; sh:datatype xsd:string ; sh:maxCount 1';
export const AUTHORED = `${thing(NAME, 'sh:path :author ; sh:node :Named ; sh:maxCount 1')} :Named sh:property [ ${NAME} ] .`;
export const authored = (count, author, from = 0) => things(count, from).replaceAll(' .', ` ; :author ${author} .`);

/** What holds of changes on every target. */
export function describeFollowing(target) {
  const { project, hooked } = projectsOn(target);

  /** A project over a store that can be edited, with its index built. */
  async function indexed(data, { config, ...description }: any = {}, make: any = project) {
    const store = await faultyStore(data);
    const made = await make({ shapes: AUTHORED, ...description, config: { sparql: { url: store.url }, ...config } });
    const { orchestrator } = made;
    expect((await orchestrator.indexAll()).status).toBe('succeeded');
    const stored = async (name, entity?) => {
      const { hits } = await orchestrator.search({ limit: 1000, entity });
      return hits.find(({ id }) => id === EX + name)?.document;
    };
    /** Edits the store, reports that, and gives the counts that are not zero. */
    const change = async (update, message) => {
      store.update(update);
      const { status, counts } = await orchestrator.notify(message);
      expect(status).toBe('succeeded');
      return Object.fromEntries(Object.entries(counts).filter(([, count]) => count !== 0));
    };
    return Object.assign(made, { store, stored, change });
  }
  const facet = (text) => ({ files: { 'f.sparql.njk': text }, entity: { facets: [{ body: 'f.sparql.njk' }] } });
  const rename = (subject, to) => `DELETE WHERE { ${subject} :name ?old } ; INSERT DATA { ${subject} :name "${to}" }`;

  it.each([
    ['a patch', patch('D :p :name "P"', 'A :p :name "New"')],
    ['its URI', uris('p')],
  ])('builds exactly the documents that show a renamed resource, from %s', async (_, message) => {
    const data = `${authored(7, ':p')} ${authored(3, ':q', 7)} :p :name "P" . :q :name "Q" .`;
    const { change, found } = await indexed(data, { indexing: { batch_size: 2 } });
    expect(await change(rename(':p', 'New'), message)).toEqual({ selected: 7, written: 7 });
    expect(await found('New')).toHaveLength(7);
    expect(await change('INSERT DATA { :x :name "X" }', patch('A :x :name "X"'))).toEqual({});
    expect(await change('INSERT DATA { :x :name "Y" }', uris('x'))).toEqual({});
  });

  it.each([
    ['a patch', patch('D :d :author :p', 'D :p :name "N"')],
    ['the document', uris('d')],
    ['the author alone', uris('p')],
  ])('keeps a document whose link and author go in one change, named by %s (fault 12)', async (_, message) => {
    const { change, stored } = await indexed(':d a :Thing ; :author :p . :p :name "N" .');
    expect((await stored('d')).author.name).toBe('N');
    expect(await change('DELETE DATA { :d :author :p . :p :name "N" }', message)).toEqual({ selected: 1, written: 1 });
    expect(Object.keys(await stored('d'))).toEqual(['@context', '@id', '@type']);
  });

  it.each([
    ['a patch', (sign) => patch(`${sign} :g :member :p`)],
    ['the group', () => uris('g')],
  ])('follows an inverse link as it comes and goes, named by %s (fault 13)', async (_, message) => {
    const shapes = thing('sh:path [ sh:inversePath :member ] ; sh:nodeKind sh:IRI');
    const counted = facet('SELECT (COUNT(*) AS ?group) { ?g :member <{{ uri }}> }');
    const { change, stored } = await indexed(':p a :Thing . :other a :Thing .', { shapes, ...counted });
    expect(await change('INSERT DATA { :g :member :p }', message('A'))).toEqual({ selected: 1, written: 1 });
    expect(await stored('p')).toMatchObject({ member: [`${EX}g`], facets: { group: 1 } });
    expect(await change('DELETE DATA { :g :member :p }', message('D'))).toEqual({ selected: 1, written: 1 });
    expect(await stored('p')).not.toHaveProperty('member');
  });

  it('finds a document by a resource that only a facet read, after the link is gone', async () => {
    const { change, stored } = await indexed(
      ':d a :Thing ; :theme :t . :t :broader :u . :u :broader :v . :v :label "V" .',
      facet('SELECT ?labels { <{{ uri }}> :theme/:broader*/:label ?labels }'),
    );
    await change('INSERT DATA { :v :label "W" }', patch('A :v :label "W"'));
    expect((await stored('d')).facets.labels).toEqual(['V', 'W']);
    await change('DELETE DATA { :u :broader :v . :v :label "V", "W" }', uris('v'));
    expect((await stored('d')).facets.labels).toEqual([]);
  });

  it('tells blank nodes apart by what the change left of them', async () => {
    const data = ['a', 'b', 'c']
      .map((name) => `:${name} a :Thing ; :author [ a :Person ; :name "${name}" ] .`)
      .join(' ');
    const { change, stored } = await indexed(data);
    const renamed = 'DELETE { ?b :name "a" } INSERT { ?b :name "z" } WHERE { ?b :name "a" }';
    expect(await change(renamed, patch('D _:x :name "a"', 'A _:x :name "z"'))).toEqual({ selected: 1, written: 1 });
    const emptied = 'DELETE { ?b ?p ?o } WHERE { :b :author ?b . ?b ?p ?o }';
    expect(await change(emptied, patch('D _:x :name "b"', 'D _:x a :Person'))).toEqual({ selected: 1, written: 1 });
    expect([(await stored('a')).author.name, (await stored('b')).author?.name]).toEqual(['z', undefined]);
  });

  it('builds one document when one of its typed blank nodes is replaced', async () => {
    const data = things(5).replaceAll(' .', ' ; :author [ a :Person ; :name "P" ] ; :period [ a :Period ] .');
    const shapes = `${AUTHORED} :ThingShape sh:property [ sh:path :period ; sh:node :Named ] .`;
    const { change } = await indexed(data, { shapes });
    const update = 'DELETE WHERE { :t0 :author ?b . ?b ?p ?o } ; INSERT DATA { :t0 :author [ a :Person ; :name "Q" ] }';
    const rows = (sign, node, name) =>
      [`:t0 :author ${node}`, `${node} a :Person`, `${node} :name "${name}"`].map((row) => `${sign} ${row}`);
    expect(await change(update, patch(...rows('D', '_:old', 'P'), ...rows('A', '_:new', 'Q')))).toEqual({
      selected: 1,
      written: 1,
    });
  });

  it.each([3, 120])('removes none of %i documents for a change that meets an emptied store', async (count) => {
    const { orchestrator, store, found } = await indexed(`${authored(count, ':p')} :p :name "P" .`);
    store.update('CLEAR ALL');
    await orchestrator.notify(uris('p'), { wait: false });
    await expect
      .poll(async () => Object.values((await orchestrator.changes()).errors), { timeout: 10_000 })
      .toMatchObject([{ code: 'removal_refused', remedy: expect.stringContaining('index-all with --force') }]);
    expect(await found()).toHaveLength(count);
  });

  it('fails alone a URI that the store refuses to be asked about', async () => {
    const { orchestrator, store, found } = await indexed(things(3));
    store.update('DELETE WHERE { :t1 ?p ?o }');
    const key = 'http://example.org:port/x';
    const report = await orchestrator.notify(`${patch('D :t1 a :Thing')}\nA <${key}> <${EX}name> "X" .`);
    expect(report).toMatchObject({ status: 'partial', failures: [{ key, step: 'select' }] });
    expect(await found()).toEqual(['t0', 't2']);
  });

  it('brings a pass to the generation that awaits its promotion', async () => {
    const { orchestrator, store, change, stored } = await indexed(things(2));
    store.update(rename(':t0', 'Secret'));
    await orchestrator.indexAll({ reset: true, swap: false });
    await change(rename(':t0', 'Thing 0'), { graphs: [`${EX}g`] });
    await orchestrator.promote(orchestrator.entities[0].index);
    expect((await stored('t0')).name).toBe('Thing 0');
  });

  it('leaves an interrupted rebuild to be resumed after a pass', async () => {
    const made = await indexed(things(30), { indexing: { batch_size: 2 } }, hooked);
    const gate = gateAt('');
    made.hook = gate.hook;
    const { id } = await made.orchestrator.start.indexAll({ reset: true });
    await gate.reached;
    const closed = made.orchestrator.close();
    gate.open();
    await closed;
    const later = await made.reopen();
    made.store.update(rename(':t0', 'Edited'));
    expect((await later.notify({ graphs: [`${EX}g`] })).counts.written).toBe(1);
    expect(await later.retry(id)).toMatchObject({ id, status: 'succeeded' });
    expect((await later.search('Edited')).total).toBe(1);
  });

  it('lets entities enter and leave the selection through other resources', async () => {
    const select = 'SELECT ?uri { ?catalog :lists ?uri ; :state :public }';
    const { change, found } = await indexed(`${things(3)} :c1 :lists :t0 ; :state :public . :c2 :lists :t1, :t2 .`, {
      files: { 's.sparql.njk': select },
      entity: { select: 's.sparql.njk', shape: ':ThingShape' },
    });
    expect(await change('INSERT DATA { :c2 :state :public }', patch('A :c2 :state :public'))).toEqual({
      selected: 2,
      written: 2,
    });
    expect(await change('DELETE DATA { :c2 :lists :t1 }', uris('c2'))).toMatchObject({ deleted: 1 });
    expect(await found()).toEqual(['t0', 't2']);
  });

  it('looks at every document for a graph that it can see, and at none for another', async () => {
    const data = `:g1 { ${things(2)} } :g2 { ${things(1, 2)} } :drafts { ${things(1, 3)} }`;
    const { change, found } = await indexed(data, { entity: { graphs: [`${EX}g1`, `${EX}g2`] } });
    expect(await change('DROP GRAPH :drafts', { graphs: [`${EX}drafts`] })).toEqual({});
    expect(await change('DROP GRAPH :g2', { graphs: [`${EX}g2`] })).toEqual({ selected: 2, unchanged: 2, deleted: 1 });
    expect(await found()).toEqual(['t0', 't1']);
  });

  it('looks at every document if the store refuses the way back', async () => {
    const { store, orchestrator, found } = await indexed(`${authored(2, ':p')} :p :name "P" .`);
    store.around = (query, answer) => (query.includes('DISTINCT ?key') ? { status: 400, body: 'no' } : answer());
    store.update(rename(':p', 'New'));
    const { warnings } = await orchestrator.notify(patch('A :p :name "New"'));
    expect(warnings.map(({ code }) => code)).toEqual(['not_narrowed', 'whole_pass']);
    expect(await found('New')).toHaveLength(2);
  });

  it('holds an edit and a removal after the swap of a rebuild that had read them (fault 17)', async () => {
    const made = await indexed(`${authored(4, ':p')} :p :name "P" .`, {}, hooked);
    const { orchestrator, change, found } = made;
    const gate = gateAt('t3');
    made.hook = gate.hook;
    const rebuild = orchestrator.indexAll(true);
    await gate.reached;
    made.hook = () => {};
    await change(
      `${rename(':t0', 'Edited')} ; DELETE WHERE { :t1 ?p ?o }`,
      patch('A :t0 :name "Edited"', 'D :t1 a :Thing'),
    );
    expect([await found('Edited'), await found()]).toEqual([['t0'], ['t0', 't2', 't3']]);
    gate.open();
    expect((await rebuild).status).toBe('succeeded');
    expect([await found('Edited'), await found()]).toEqual([['t0'], ['t0', 't2', 't3']]);
  });

  it('finds a source that only the generation which awaits its promotion has', async () => {
    const { orchestrator, store, change, stored } = await indexed(':d a :Thing . :p :name "N" .');
    store.update('INSERT DATA { :d :author :p }');
    await orchestrator.indexAll({ reset: true, swap: false });
    await change('DELETE DATA { :d :author :p }', uris('p'));
    await orchestrator.promote(orchestrator.entities[0].index);
    expect(await stored('d')).not.toHaveProperty('author');
  });

  it('is applied by the process that rebuilds, while that has the lock', async () => {
    const made = await indexed(things(3), {}, hooked);
    const gate = gateAt('t2');
    const other = await open(made.file, { facets: { hook: gate.hook } });
    const rebuild = other.indexAll(true);
    await gate.reached;
    expect(await made.change(rename(':t0', 'Edited'), patch('A :t0 :name "Edited"'))).toEqual({
      selected: 1,
      written: 1,
    });
    gate.open();
    await rebuild;
    expect(await made.found('Edited')).toEqual(['t0']);
  });

  it('puts an edit and a removal ahead of a fan-out, and merges a burst', async () => {
    const made = await indexed(
      `${authored(60, ':p')} ${things(2, 60)} :p :name "P" .`,
      { indexing: { batch_size: 3 } },
      hooked,
    );
    const { orchestrator, store, change } = made;
    const gate = gateAt('');
    made.hook = (uri) => uri !== `${EX}t60` && gate.hook(uri);
    store.update(rename(':p', 'New'));
    const fanOut = orchestrator.notify(patch('A :p :name "New"'));
    await gate.reached;
    const both = `${rename(':t60', 'Edited')} ; DELETE WHERE { :t61 ?p ?o }`;
    expect(await change(both, patch('A :t60 :name "Edited"', 'D :t61 a :Thing'))).toEqual({
      selected: 1,
      written: 1,
      deleted: 1,
    });
    expect(await orchestrator.changes()).toMatchObject({ waiting: 60, lagMs: expect.toSatisfy((ms) => ms > 0) });
    gate.open();
    expect((await fanOut).counts.written).toBe(60);

    made.built.length = 0;
    await Promise.all(
      Array.from({ length: 50 }, () => orchestrator.notify(patch('A :t60 :name "Edited"'), { wait: false })),
    );
    await drained(orchestrator);
    expect(made.built.length).toBeLessThan(4);
  });

  it('builds the entities that depend on another after it', async () => {
    let orchestrator: any;
    let isBroken = false;
    const breaks = () => (isBroken ? Promise.reject(new Error('broken')) : undefined);
    const total = async () => (await orchestrator?.search({ entity: 'thing', limit: 0 }))?.total;
    const made = await indexed(`${things(2)} :c a :Catalog .`, {
      shapes: `${AUTHORED} :CatalogShape a sh:NodeShape ; sh:targetClass :Catalog .`,
      entities: [
        { shape: ':ThingShape', facets: [{ name: 'breaks' }] },
        { name: 'catalog', shape: ':CatalogShape', depends_on: 'thing', facets: [{ name: 'total' }] },
      ],
      options: { facets: { total, breaks } },
    });
    ({ orchestrator } = made);
    await made.change(`INSERT DATA { ${things(1, 2)} }`, patch('A :t2 a :Thing'));
    expect((await made.stored('c')).facets.total).toBe(3);

    isBroken = true;
    made.store.update(`INSERT DATA { ${things(1, 3)} }`);
    const { id } = await orchestrator.notify(patch('A :t3 a :Thing'));
    isBroken = false;
    await orchestrator.retry(id);
    expect((await made.stored('c')).facets.total).toBe(4);
  });
}
