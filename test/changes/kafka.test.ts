import { spawnSync } from 'node:child_process';
import { createServer } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { freePort, LOOPBACK } from '../servers/process.js';
import { ROOT } from '../support/cli.js';
import { feedFor, follow } from './kafka-support.js';

it.each([
  [{ dead_letter_topic: 'changes' }, 'changes.kafka.dead_letter_topic: a malformed message would come back'],
  [{ brokers: 'kafka://me:hush@broker:9092' }, 'changes.kafka.brokers: expected `host:port`'],
  [{ brokers: 'one:9092, two:70000' }, 'expected `host:port`'],
  [{ password: 'hush' }, 'SASL needs a user'],
  [{ user: 'me' }, 'SASL needs a password'],
  [{ tls: false, ca_file: 'ca.pem' }, 'no use with `tls: false`'],
])('refuses %o', async (options, message) => {
  const error = await feedFor({ brokers: 'broker', topic: 'changes', ...options }).catch((error) => error);
  expect(error).toMatchObject({ code: 'config_invalid', message: expect.stringContaining(message) });
  expect(JSON.stringify(error)).not.toContain('hush');
});

it('says which broker cannot be reached', async () => {
  const brokers = `${LOOPBACK}:${await freePort()}`;
  const feed = await follow({ brokers, topic: 'changes' });
  expect(await feed.ended).toMatchObject({
    code: 'feed_unavailable',
    message: `The Kafka topic "changes" at ${brokers} cannot be read: connect ECONNREFUSED ${brokers}.`,
    remedy: expect.stringContaining('Check that the brokers run'),
  });
  expect(feed.isWell).toBe(false);
});

it('hangs up on a silent broker when it is stopped', async () => {
  const server = createServer();
  const port = await freePort();
  onTestFinished(() => void server.close());
  await new Promise<void>((resolve) => server.listen(port, LOOPBACK, resolve));
  const connected = new Promise<any>((resolve) => server.once('connection', resolve));
  const feed = await follow({ brokers: `${LOOPBACK}:${port}`, topic: 'changes' });
  const socket = await connected;
  const closed = new Promise((resolve) => socket.resume().on('error', resolve).on('close', resolve));
  expect(await feed.stop()).toBeUndefined();
  await closed;
});

it('survives a broker that dies during the login', async () => {
  const server = createServer((socket) => socket.once('data', () => socket.resetAndDestroy()));
  const port = await freePort();
  onTestFinished(() => void server.close());
  await new Promise<void>((resolve) => server.listen(port, LOOPBACK, resolve));
  const feed = await follow({ brokers: `${LOOPBACK}:${port}`, topic: 'changes', user: 'me', password: 'hush' });
  expect(await feed.ended).toMatchObject({ code: 'feed_unavailable' });
});

it('gives the command that installs a missing client', () => {
  const hook = `export const resolve = (name, context, next) => next(name.replace('@platformatic/', './missing-'), context)`;
  const script = `
    import { register } from 'node:module';
    import { kafkaFeed } from './src/changes/feeds/kafka.ts';
    import { Site } from './src/config/site.ts';
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    await kafkaFeed({ topic: 'changes' }, new Site(() => ({})))
      .catch((error) => console.log(JSON.stringify(error)));`;
  const { stdout } = spawnSync(process.execPath, ['--import=tsx', '--input-type=module', '-e', script], { cwd: ROOT });
  expect(JSON.parse(String(stdout))).toMatchObject({
    code: 'config_invalid',
    remedy: 'Run `npm install @platformatic/kafka@1`.',
  });
});
