import { execFile, spawn } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { load } from 'js-yaml';
import { expect, it, onTestFinished } from 'vitest';
import { MAX_CHANGE_BYTES } from '../../src/changes/change.js';
import { startFuseki } from '../servers/fuseki.js';
import { replaceData, updateData } from '../servers/load.js';
import { describeWith } from '../servers/suites.js';
import { EX, folderWith, PREFIXES } from '../support/project.js';
import { block, CATALOGUE, catalogue, eventually, TOKEN } from './recipes-support.js';

const HOUR_MS = 3_600_000;

describeWith(['fuseki'], 'the recipe for Fuseki', () => {
  const environment = (url, service) => ({
    ...process.env,
    FUSEKI: url.replace(/\/sparql$/, ''),
    ORCHESTRATOR: service,
    TOKEN,
  });

  it("follows Jena's patch log", async () => {
    const { folder, write } = folderWith({}, 'recipes-');
    const patches = join(folder, 'patches');
    mkdirSync(patches);
    const file = write('fuseki.ttl', block('fuseki.ttl').replace('"patches/', `"${patches}/`));
    const { url, stop } = await startFuseki({ file, name: 'data' });
    onTestFinished(stop);
    const update = (text) => updateData('fuseki', url, PREFIXES + text);
    const { orchestrator, service, found } = await catalogue(url);
    const env = environment(url, service);
    const sender = spawn('sh', ['-c', block('send-patches.sh')], { cwd: folder, env, stdio: 'ignore' });
    onTestFinished(() => void sender.kill());
    const passes = async () => (await orchestrator.runs.list()).filter(({ kind }) => kind === 'index-all').length;
    const settled = async () => {
      await eventually(() => readdirSync(patches)).toEqual([]);
      await eventually(async () => (await orchestrator.changes()).waiting).toBe(0);
      const { status, counts } = await orchestrator.verify();
      expect(status, JSON.stringify(counts)).toBe('succeeded');
    };

    await update(`INSERT DATA { ${CATALOGUE} :roads :contact [ :name "Ada" ] . GRAPH :other { :a :b :c } }`);
    await settled();
    expect(await found()).toEqual(['lakes', 'rivers', 'roads']);

    const escaped = String.raw`"Ponds \"#\" \\ \\u0041 <a> . \t\f\r\nTC .\né😀\u2028"`;
    await update(`INSERT DATA { :lakes :note 01, -1.50, 1e3, true, "2020-01-01"^^xsd:date, "Meres"@en-GB,
      ${escaped}, "${'long '.repeat(20_000)}" }`);
    await update('DELETE WHERE { :agency :name ?old } ; INSERT DATA { :agency :name "Hydrology" }');
    await update('DELETE { ?c :name "Ada" } INSERT { ?c :name "Grace" } WHERE { :roads :contact ?c }');
    await expect(update('INSERT DATA { :aborted a :Thing } ; CLEAR GRAPH :missing')).rejects.toThrow();
    await settled();
    expect(await found('Ponds')).toEqual(['lakes']);
    expect(await found('Hydrology')).toEqual(['lakes', 'rivers']);
    expect(await found('Grace')).toEqual(['roads']);

    await update('DELETE WHERE { :rivers ?p ?o } ; DELETE WHERE { ?c :name "Grace" } ; DROP GRAPH :other');
    await settled();
    expect(await found()).toEqual(['lakes', 'roads']);
    expect(await found('Grace')).toEqual([]);

    // The prefixes of a Turtle file are in the patch too.
    const body = `${PREFIXES} :canals a :Thing ; :name "Canals" .`;
    await fetch(`${env.FUSEKI}?default`, { method: 'PUT', headers: { 'content-type': 'text/turtle' }, body });
    await settled();
    expect(await found()).toEqual(['canals']);
    expect(await passes()).toBe(1);

    write('patches/log.large', `TX .\nA <${EX}a> <${EX}b> "${'x'.repeat(MAX_CHANGE_BYTES)}" .\nTC .\n`);
    await eventually(passes).toBe(2);
    await eventually(() => readdirSync(patches)).toEqual([]);

    await eventually(async () => (await orchestrator.runs.list()).every(({ finishedAt }) => finishedAt)).toBe(true);
    sender.kill();
    write('change.rdfp', `TX .\nD <${EX}canals> <${EX}name> "Canals" .\nA <${EX}canals> <${EX}name> "Locks" .\nTC .\n`);
    await promisify(execFile)('sh', ['-c', block('send-both.sh')], { cwd: folder, env });
    await eventually(() => found('Locks')).toEqual(['canals']);
  });
});

for (const store of ['virtuoso', 'fuseki'] as const) {
  describeWith([store], `the recipe with stamps on ${store}`, (urls) => {
    const url = urls[store];
    const update = (text) => updateData(store, url, `${PREFIXES} PREFIX dcterms: <http://purl.org/dc/terms/> ${text}`);
    const insert = (triples) => update(`INSERT DATA { GRAPH :graph { ${triples} } }`);
    const remove = (pattern) => update(`WITH :graph DELETE { ${pattern} } WHERE { ${pattern} }`);
    const time = (hours = 0) => new Date(Date.now() + hours * HOUR_MS).toISOString().slice(0, 19);
    const dateTime = (text) => `"${text}"^^xsd:dateTime`;

    async function polled(entity = {}) {
      await replaceData(store, url, '');
      await insert(CATALOGUE);
      const { changes } = load(block('config.yaml')) as any;
      changes.polls[0].every = 100;
      const made = await catalogue(url, {
        files: { 'modified.sparql.njk': block('modified.sparql.njk') },
        config: { changes },
        entity: { graphs: [`${EX}graph`], ...entity },
      });
      await made.orchestrator.follow();
      return made;
    }

    it('follows an edit, a rename of a shared resource and a tombstone', async () => {
      const { found } = await polled();
      const rename = async (name, to) => {
        await remove(`:${name} :name ?old`);
        await insert(`:${name} :name "${to}" ; dcterms:modified ${dateTime(`${time()}Z`)}`);
      };
      await rename('roads', 'Streets');
      await eventually(() => found('Streets')).toEqual(['roads']);
      await rename('agency', 'Hydrology');
      await eventually(() => found('Hydrology')).toEqual(['lakes', 'rivers']);
      await updateData(store, url, block('delete.sparql'));
      await eventually(found).toEqual(['lakes', 'roads']);
    });

    it('leaves a deletion without a tombstone to the schedule', async () => {
      const { found } = await polled({ schedule: '* * * * * *', time_zone: 'Europe/Brussels' });
      await remove(':rivers ?p ?o');
      await eventually(found).toEqual(['lakes', 'roads']);
    });

    it('sees recent stamps in every form, and no old ones', async () => {
      const { orchestrator, found } = await polled();
      const stamps = (hours) => ({
        utc: dateTime(`${time(hours)}Z`),
        fraction: dateTime(`${time(hours)}.123Z`),
        east: dateTime(`${time(hours + 13)}+13:00`),
        west: dateTime(`${time(hours - 9.5)}-09:30`),
      });
      const loose = (hours) => ({
        localEast: dateTime(time(hours + 13)),
        localWest: dateTime(time(hours - 11)),
        date: `"${time(hours).slice(0, 10)}"^^xsd:date`,
        dateWest: `"${time(hours - 11).slice(0, 10)}-11:00"^^xsd:date`,
      });
      const stamped = (prefix, all) =>
        Object.entries(all).map(
          ([form, stamp]) => `:${prefix}-${form} a :Thing ; :name "New" ; dcterms:modified ${stamp} .`,
        );
      const recent = { ...stamps(0), ...loose(0) };
      await insert([...stamped('old', { ...stamps(-1), ...loose(-72) }), ...stamped('new', recent)].join('\n'));
      const expected = Object.keys(recent).map((form) => `new-${form}`);
      await eventually(() => found('New')).toEqual(expected.sort());
      await eventually(async () => (await orchestrator.changes()).waiting).toBe(0);
      expect(await found('New')).toEqual(expected);
    });
  });
}
