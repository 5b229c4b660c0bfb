import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, it } from 'vitest';
import { IndexOrchestrator } from '../../src/index.js';
import { updateData } from '../servers/load.js';
import { describeWith } from '../servers/suites.js';
import { CLI } from '../support/cli.js';
import { EX, NAMED_THING, PREFIXES } from '../support/project.js';
import { allSources, deleteIndices, request } from '../support/search.js';
import { FAULTS, faultyProxy } from './proxy.js';

const FIRST_SEED = Number(process.env.CHAOS_FIRST_SEED ?? 1);
const SEEDS = Number(process.env.CHAOS_SEEDS ?? 4);
const FAULT_RATE = 0.12;
const READ_TIMEOUT_MS = 1500;
const DOCUMENTS = 40;

function randomFrom(seed) {
  let count = 0;
  return () => createHash('sha256').update(`${seed} ${count++}`).digest().readUInt32BE() / 2 ** 32;
}

describeWith(['fuseki', 'opensearch'], 'chaos', (urls) => {
  const totals = Object.fromEntries([...FAULTS, 'kills', 'looks'].map((name) => [name, 0]));
  afterAll(() => {
    process.stderr.write(`Chaos over ${SEEDS} seeds: ${JSON.stringify(totals)}\n`);
    expect(Object.entries(totals).filter(([, count]) => count === 0)).toEqual([]);
  });

  it.concurrent.for(Array.from({ length: SEEDS }, (_, i) => FIRST_SEED + i))(
    'seed %i ends in a clean build, and readers never see a partial one',
    { timeout: 300_000 },
    async (seed, { expect, onTestFinished }) => {
      const random = randomFrom(seed);
      const isReset = seed % 3 !== 0;
      const [index, graph] = [`chaos-${seed}-i`, `${EX}chaos/${seed}`];
      const folder = mkdtempSync(join(tmpdir(), 'chaos-'));
      onTestFinished(async () => {
        rmSync(folder, { recursive: true, force: true });
        await deleteIndices(urls.opensearch, index);
        await updateData('fuseki', urls.fuseki, `DROP SILENT GRAPH <${graph}>`);
      });
      writeFileSync(join(folder, 'shapes.ttl'), PREFIXES + NAMED_THING);
      writeFileSync(join(folder, 'tags.sparql.njk'), `${PREFIXES}SELECT ?tags { <{{ uri }}> :tag ?tags }`);
      const configFor = (sparql, search, name = index) => ({
        sparql: { url: sparql, page_size: 15, read_timeout: sparql === urls.fuseki ? 60_000 : READ_TIMEOUT_MS },
        elasticsearch: { url: search, read_timeout: search === urls.opensearch ? 60_000 : READ_TIMEOUT_MS },
        resources: [folder],
        state_dir: join(folder, 'state'),
        indexing: {
          orchestrator: {
            batch_size: 6,
            list: [
              {
                name: 'thing',
                index: name,
                shacl: 'shapes.ttl',
                graphs: [graph],
                facets: [{ body: 'tags.sparql.njk' }],
              },
            ],
          },
        },
      });
      async function cleanBuild(name) {
        const orchestrator = await IndexOrchestrator.create(configFor(urls.fuseki, urls.opensearch, name));
        expect((await orchestrator.indexAll()).status).toBe('succeeded');
        await orchestrator.close();
        return allSources(urls.opensearch, name);
      }
      const load = (numbers, word) => {
        const triples = numbers.map((n) => `:t${n} a :Thing ; :name "${word(n)}" ; :tag "a${n}", "b${n}" .`);
        return updateData(
          'fuseki',
          urls.fuseki,
          `${PREFIXES} DROP SILENT GRAPH <${graph}> ; INSERT DATA { GRAPH <${graph}> { ${triples.join(' ')} } }`,
        );
      };

      const numbers = Array.from({ length: DOCUMENTS + 5 }, (_, n) => n);
      await load(numbers.slice(0, DOCUMENTS), () => 'old');
      const before = await cleanBuild(index);
      await load(
        numbers.filter(() => random() > 0.15),
        () => (random() < 0.7 ? 'new' : 'old'),
      );
      const after = await cleanBuild(`${index}x`);

      let isOver = false;
      const wrongLooks: unknown[] = [];
      const reading = (async () => {
        for (; !isOver; await sleep(100)) {
          const seen = await request(urls.opensearch, 'POST', `/${index}/_search?size=100`).then(
            ({ hits }) => new Map(hits.hits.map(({ _id, _source }) => [_id, _source])),
            (error) => new Map([['error', String(error)]]),
          );
          const agrees = (state, id) => JSON.stringify(seen.get(id)) === JSON.stringify(state.get(id));
          const ids = [...before.keys(), ...after.keys(), ...seen.keys()];
          // A reset shows one state or the other; an update shows each document in one or the other.
          const isRight = isReset
            ? [before, after].some((state) => ids.every((id) => agrees(state, id)))
            : ids.every((id) => agrees(before, id) || agrees(after, id));
          if (!isRight) wrongLooks.push([...seen].slice(0, 3));
          totals.looks++;
        }
      })();

      let onRequest = () => {};
      let turn = seed;
      const choose = () => {
        onRequest();
        const fault = random() < FAULT_RATE ? FAULTS[turn++ % FAULTS.length] : undefined;
        if (fault) totals[fault]++;
        return fault;
      };
      const proxies = await Promise.all(
        [urls.fuseki, urls.opensearch].map((url) => faultyProxy(url, choose, READ_TIMEOUT_MS + 1000)),
      );
      writeFileSync(join(folder, 'config.yaml'), JSON.stringify(configFor(proxies[0].url, proxies[1].url)));
      async function attempt(killAtRequest) {
        const child = spawn(process.execPath, [CLI, 'index-all', '--json', ...(isReset ? ['--reset'] : [])], {
          cwd: folder,
          stdio: ['ignore', 'pipe', 'ignore'],
        });
        let requests = 0;
        onRequest = () => void (++requests === killAtRequest && setTimeout(() => child.kill('SIGKILL'), random() * 30));
        const [output, [, signal]] = await Promise.all([text(child.stdout), once(child, 'close')]);
        if (signal) totals.kills++;
        return signal ? undefined : JSON.parse(output);
      }
      try {
        let report;
        for (let kills = 1 + Math.floor(random() * 3); !report; kills--)
          report = await attempt(kills > 0 ? 1 + Math.floor(random() * 65) : 0);
        const { status, error, counts } = report;
        expect({ status, error, selected: counts.selected, done: counts.written + counts.unchanged }).toEqual({
          status: 'succeeded',
          selected: after.size,
          done: after.size,
        });
      } finally {
        await Promise.all(proxies.map((proxy) => proxy.close()));
        isOver = true;
        await reading;
      }

      expect(wrongLooks).toEqual([]);
      expect(await allSources(urls.opensearch, index)).toEqual(after);
      await request(urls.opensearch, 'POST', `/${index}/_refresh`);
      expect(await allSources(urls.opensearch, index)).toEqual(after);
    },
  );
});
