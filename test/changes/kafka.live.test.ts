import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { MAX_CHANGE_BYTES } from '../../src/changes/change.js';
import { untilAborted } from '../../src/util/concurrency.js';
import { startKafka } from '../servers/kafka.js';
import { freePort, LOOPBACK, remove, run } from '../servers/process.js';
import { describeWith } from '../servers/suites.js';
import { ROOT } from '../support/cli.js';
import { faultyStore } from '../support/http.js';
import { EX, project, things } from '../support/project.js';
import { about, eventually, follow, newTopic } from './kafka-support.js';

const numbers = (count) => Array.from({ length: count }, (_, i) => String(i));

/** `pass` holds an `apply` back until `open` is called. */
function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, pass: (signal) => untilAborted(opened, signal) };
}

describeWith(['kafka'], 'a Kafka feed', ({ kafka: url }) => {
  it('keeps an index true, with messages in each format', async () => {
    const { config, send, committed, deadLetters, members } = await newTopic(url);
    const store = await faultyStore(things(3));
    const { orchestrator, found } = await project({
      config: { sparql: { url: store.url }, changes: { kafka: config } },
    });
    await orchestrator.indexAll();
    await orchestrator.follow();
    let offset = 0;
    // A committed offset means searchable, so no search here has to wait.
    const report = async (update, message) => {
      store.update(update);
      await send([typeof message === 'string' ? message : JSON.stringify(message)]);
      await eventually(committed).toEqual([++offset]);
    };
    const rename = (name, to) => `DELETE WHERE { :${name} :name ?old } ; INSERT DATA { :${name} :name "${to}" }`;
    const uri = (name) => ({ type: 'uri', value: EX + name });

    await report(rename('t0', 'Alder'), { uris: [`${EX}t0`] });
    expect(await found('Alder')).toEqual(['t0']);

    await report(rename('t1', 'Birch'), `TX .\nA <${EX}t1> <${EX}name> "Birch" .\nTC .\n`);
    expect(await found('Birch')).toEqual(['t1']);

    await report('', '{"uris": 7}');
    expect((await deadLetters()).map(({ value }) => String(value))).toEqual(['{"uris": 7}']);

    const type = { type: 'uri', value: 'http://www.w3.org/1999/02/22-rdf-syntax-ns#type' };
    const deletes = [{ subject: uri('t2'), predicate: type, object: uri('Thing') }];
    await report('DELETE DATA { :t2 a :Thing }', [{ inserts: [], deletes }]);
    expect(await found()).toEqual(['t0', 't1']);

    // This store's default graph is not the union of its graphs.
    const cedar = ':t3 a :Thing ; :name "Cedar" .';
    await report(`INSERT DATA { ${cedar} GRAPH :g { ${cedar} } }`, { graphs: [`${EX}g`] });
    expect(await found('Cedar')).toEqual(['t3']);

    expect((await orchestrator.changes()).feeds).toEqual([{ name: `Kafka topic ${config.topic}` }]);
    await orchestrator.close();
    expect(await members()).toEqual([]);
  });

  it('starts at the oldest message, skips tombstones, and resumes where it stopped', async () => {
    const { config, send, committed, members } = await newTopic(url);
    await send([about('a'), { key: 'a', value: null }, about('b'), { key: 'b', value: null }]);
    const first = await follow(config);
    await eventually(committed).toEqual([4]);
    expect(first).toMatchObject({ names: ['a', 'b'], batches: [2], warnings: [], isWell: true });
    expect(await first.stop()).toBeUndefined();
    expect(await members()).toEqual([]);

    await send([about('c')]);
    const second = await follow(config);
    await eventually(() => second.names).toEqual(['c']);
    await send([about('d')]);
    await eventually(() => second.names).toEqual(['c', 'd']);
  });

  it('commits nothing, and stays in the group, during an apply that outlasts the session', async () => {
    const { config, send, committed, members } = await newTopic(url);
    const { open, pass } = gate();
    await send([about('a')]);
    const feed = await follow(config, pass);
    await eventually(() => feed.batches).toEqual([1]);
    const before = await members();
    await send([about('b'), about('c')]);
    await sleep(17_000);
    expect(await committed()).toEqual([-1]);
    expect(await members()).toEqual(before);
    open();
    await eventually(committed).toEqual([3]);
    expect(feed).toMatchObject({ names: ['a', 'b', 'c'], batches: [1, 2] });
  });

  it('delivers again what failed or was cut short', async () => {
    const { config, send, committed, deadLetters } = await newTopic(url);
    await send([about('a'), 'nonsense']);
    const fault = new Error('The index is down.');
    const failing = await follow(config, () => Promise.reject(fault));
    expect(await failing.ended).toBe(fault);
    const stopped = await follow(config, gate().pass);
    await eventually(() => stopped.batches).toEqual([1]);
    expect(await stopped.stop()).toBeUndefined();
    expect(await committed()).toEqual([-1]);

    const feed = await follow(config);
    await eventually(committed).toEqual([2]);
    expect(feed.names).toEqual(['a']);
    expect(await deadLetters()).toHaveLength(1);
  });

  it('copies malformed messages to the dead-letter topic, and goes on', async () => {
    const { config, topic, send, committed, deadLetters } = await newTopic(url);
    const key = Buffer.from([0, 255]);
    const bad = ['{"uris": [', '', '"\xe9"', ' '.repeat(MAX_CHANGE_BYTES + 1)].map((text) =>
      Buffer.from(text, 'latin1'),
    );
    const headers = new Map([[Buffer.from('trace'), Buffer.from('7')]]);
    await send([about('a'), { key, value: bad[0], headers }, ...bad.slice(1), about('b')], 'gzip');
    const feed = await follow(config);
    await eventually(committed).toEqual([6]);
    expect(feed.names).toEqual(['a', 'b']);
    expect(feed.warnings.map(({ offset }) => offset)).toEqual(['1', '2', '3', '4']);

    const letters = await deadLetters();
    expect(letters.map(({ value }, i) => value.equals(bad[i]))).toEqual([true, true, true, true]);
    expect(letters.map(({ key }) => key)).toEqual([key, undefined, undefined, undefined]);
    expect(letters[0].headers).toMatchObject({
      trace: '7',
      'dead-letter-topic': topic,
      'dead-letter-partition': '0',
      'dead-letter-offset': '1',
    });
    expect(letters.map(({ headers }) => headers['dead-letter-cause'])).toEqual(
      ['not valid JSON', 'empty', 'not UTF-8', 'too large'].map((cause) => expect.stringContaining(cause)),
    );
  });

  it('commits up to a message that the dead-letter topic refuses, and no further', async () => {
    const { config, topic, create, send, committed } = await newTopic(url);
    await create(`${topic}.small`, 1, { 'max.message.bytes': 1000 });
    await send([about('a'), randomBytes(5000), about('b')]);
    const feed = await follow({ ...config, dead_letter_topic: `${topic}.small` });
    expect(await feed.ended).toMatchObject({
      code: 'feed_unavailable',
      message: expect.stringMatching(/offset 1 .* cannot be written to ".*\.small": .*larger than/),
      remedy: expect.stringContaining('max.message.bytes'),
    });
    expect(await committed()).toEqual([1]);

    await follow(config);
    await eventually(committed).toEqual([3]);
  });

  it('reads a backlog on several partitions in bounded batches', async () => {
    const { config, send, committed } = await newTopic(url, { partitions: 3 });
    const names = numbers(12_000);
    await send(names.map((name, i) => ({ value: about(name), partition: i % 3 })));
    const feed = await follow(config);
    await eventually(committed).toEqual([4000, 4000, 4000]);
    expect(feed.names.toSorted()).toEqual(names.toSorted());
    expect(feed.batches).toEqual([5000, 5000, 2000]);
  });

  it('leaves a backlog on the broker while it waits', async () => {
    const { config, send, committed, admin, topic } = await newTopic(url);
    for (const name of numbers(12)) await send([about(name).padEnd(700_000)]);
    const { open, pass } = gate();
    const feed = await follow(config, pass);
    await eventually(() => feed.batches).toEqual([1]);
    await sleep(1000);
    // What the feed has not fetched by now, it can no longer get.
    await admin.deleteRecords({ topics: [{ name: topic, partitions: [{ partition: 0, offset: 11n }] }] });
    open();
    expect(await feed.ended).toMatchObject({
      code: 'feed_unavailable',
      remedy: expect.stringContaining('built again'),
    });
    expect(feed.names.length).toBeLessThanOrEqual(2);

    const next = await follow(config);
    await eventually(committed).toEqual([12]);
    expect(next).toMatchObject({ names: ['11'], passes: 1, warnings: [{ partition: 0, resumed: '11' }] });
  });

  it('loses nothing when another member joins during an apply, and leaves again', async () => {
    const { config, send, committed } = await newTopic(url, { partitions: 2 });
    const toBoth = (name) => send([0, 1].map((partition) => ({ value: about(name + partition), partition })));
    const { open, pass } = gate();
    await toBoth('a');
    const first = await follow(config, pass);
    await eventually(() => first.batches).not.toEqual([]);
    const second = await follow(config);
    await eventually(() => second.names).toHaveLength(1);
    await toBoth('b');
    open();
    await eventually(() => new Set([...first.names, ...second.names]).size).toBe(4);
    await second.stop();
    await toBoth('c');
    await eventually(committed).toEqual([3, 3]);
    expect(first.names).toEqual(expect.arrayContaining(['c0', 'c1']));
  });

  it('reads a partition that is added later', async () => {
    const { config, topic, admin, producer, send } = await newTopic(url);
    const feed = await follow(config);
    await eventually(() => feed.isWell).toBe(true);
    await admin.createPartitions({ topics: [{ name: topic, count: 2 }] });
    const metadata = () => producer.metadata({ topics: [topic], forceUpdate: true });
    await eventually(async () => (await metadata()).topics.get(topic).partitionsCount).toBe(2);
    await send([{ value: about('a'), partition: 1 }]);
    await eventually(() => feed.names).toEqual(['a']);
  });

  // The broker compresses, so these are the Java codecs that most producers use, with their framing.
  it.each(['gzip', 'snappy', 'lz4'])('reads batches compressed with %s', async (codec) => {
    const { config, send } = await newTopic(url, { settings: { 'compression.type': codec } });
    await send(numbers(3000).map((name) => about(name).padEnd(200)));
    const feed = await follow(config);
    await eventually(() => feed.names).toEqual(numbers(3000));
  });

  it('reads snappy without framing, as librdkafka writes it', async () => {
    const { config, send } = await newTopic(url);
    await send([about('a')], 'snappy');
    const feed = await follow(config);
    await eventually(() => feed.names).toEqual(['a']);
  });

  it('says that a topic does not exist', async () => {
    const feed = await follow({ brokers: new URL(url).host, topic: 'never-made' });
    expect(await feed.ended).toMatchObject({
      code: 'feed_unavailable',
      remedy: 'Create the topic, or correct `topic`.',
    });
  });

  it('lets its process end, having printed nothing', async () => {
    const { config, send } = await newTopic(url);
    await send(['nonsense']);
    const script = `
      import { kafkaFeed } from './src/changes/feeds/kafka.ts';
      import { kafkaSettings } from './src/changes/feeds/kafka-settings.ts';
      const config = ${JSON.stringify({ ...config, brokers: [config.brokers] })};
      const feed = await kafkaFeed(kafkaSettings(config, undefined, { at() {} }));
      const controller = new AbortController();
      await feed.run({ signal: controller.signal, isWell() {}, warn: () => setTimeout(() => controller.abort(), 500) });
      setTimeout(() => process.exit(3), 4000).unref();`;
    const child = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', script], { cwd: ROOT });
    onTestFinished(() => void child.kill());
    const [[status], ...output] = await Promise.all([
      once(child, 'exit'),
      child.stdout.toArray(),
      child.stderr.toArray(),
    ]);
    expect({ status, output: output.join('') }).toEqual({ status: 0, output: '' });
  });
});

describeWith(['kafka'], 'a Kafka feed with TLS and SASL', () => {
  const password = 'hush-hush';
  let folder: string;
  let server: any;
  let secure: any;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'test-kafka-keys-'));
    const keys = `-keystore keys.p12 -storepass ${password} -alias broker`;
    await run('keytool', `-genkeypair ${keys} -keyalg EC -dname CN=broker -ext san=ip:${LOOPBACK}`.split(' '), folder);
    await run('keytool', `-exportcert ${keys} -rfc -file ca.pem`.split(' '), folder);
    writeFileSync(join(folder, 'password'), `${password}\n`);
    const port = await freePort();
    secure = { brokers: `${LOOPBACK}:${port}`, ca_file: join(folder, 'ca.pem'), user: 'reader', password };
    const scram = 'org.apache.kafka.common.security.scram.ScramLoginModule required;';
    server = await startKafka({
      listeners: { SASL_SSL: port },
      settings: {
        'ssl.keystore.type': 'PKCS12',
        'ssl.keystore.location': join(folder, 'keys.p12'),
        'ssl.keystore.password': password,
        'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
        'listener.name.sasl_ssl.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required user_reader="${password}";`,
        'listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config': scram,
        'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config': scram,
      },
      format: [256, 512].flatMap((bits) => ['--add-scram', `SCRAM-SHA-${bits}=[name=reader,password=${password}]`]),
    });
  });

  afterAll(async () => {
    await server?.stop();
    remove(folder);
  });

  it.each([undefined, 'scram-sha-256', 'SCRAM-SHA-512'])('logs in with mechanism %s', async (mechanism) => {
    const { config, send, committed } = await newTopic(server.url);
    await send([about('a'), 'nonsense']);
    const login = { mechanism, password: undefined, password_file: join(folder, 'password') };
    const feed = await follow({ ...config, ...secure, ...login });
    await eventually(() => feed.warnings).toHaveLength(1);
    await eventually(committed).toEqual([2]);
  });

  it.each([
    [{ password: 'hush-wrong' }, '`password`'],
    [{ password: 'hush-wrong', mechanism: 'SCRAM-SHA-512' }, '`password`'],
    [{ ca_file: undefined, tls: true }, '`ca_file`'],
    [{ ca_file: undefined, user: undefined, password: undefined }, '`tls`'],
    [{ user: undefined, password: undefined }, '`user`'],
  ])('explains the refusal of %o', async (options, remedy) => {
    const feed = await follow({ ...secure, topic: 'changes', ...options });
    const error = await feed.ended;
    expect(error).toMatchObject({ code: 'feed_unavailable', remedy: expect.stringContaining(remedy) });
    expect(JSON.stringify(error)).not.toContain('hush');
  });

  it('fails when the broker dies', async () => {
    const { config } = await newTopic(server.url);
    const feed = await follow({ ...config, ...secure });
    await eventually(() => feed.isWell).toBe(true);
    await server.stop();
    expect(await feed.ended).toMatchObject({ code: 'feed_unavailable' });
  });
});
