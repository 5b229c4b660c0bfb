import { randomUUID } from 'node:crypto';
import { Admin, Consumer, Producer } from '@platformatic/kafka';
import { expect, onTestFinished } from 'vitest';
import { kafkaFeed } from '../../src/changes/feeds/kafka.js';
import { kafkaSettings } from '../../src/changes/feeds/kafka-settings.js';
import { loadConfig } from '../../src/config/load.js';
import { groupBy } from '../../src/util/collections.js';

export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 20 });

export const about = (name) => JSON.stringify({ uris: [`urn:${name}`] });

export async function feedFor(kafka) {
  const list = [{ name: 'thing', index: 'things', shacl: 'shapes.ttl' }];
  const { config, resources, site } = loadConfig({ changes: { kafka }, indexing: { orchestrator: { list } } });
  const here = site.at('changes', 'kafka');
  return kafkaFeed(kafkaSettings(config.changes.kafka, resources, here), here);
}

/** Runs a feed until the test ends. `before` is awaited in each `apply`, and `ended` gives the feed's error. */
export async function follow(kafka, before: (signal: AbortSignal) => unknown = () => {}) {
  const feed = await feedFor(kafka);
  const controller = new AbortController();
  const seen = { batches: [] as number[], names: [] as string[], warnings: [] as any[], isWell: false, passes: 0 };
  const context: any = {
    signal: controller.signal,
    async apply(changes) {
      seen.batches.push(changes.length);
      await before(controller.signal);
      seen.names.push(...changes.flatMap(({ uris }) => uris.map((uri) => uri.replace('urn:', ''))));
    },
    pass: async () => seen.passes++,
    isWell: () => Object.assign(seen, { isWell: true }),
    warn: (fields, message) => seen.warnings.push({ ...fields, message }),
  };
  const ended = feed.run(context).catch((error) => error);
  const stop = () => {
    controller.abort();
    return ended;
  };
  onTestFinished(stop);
  return Object.assign(seen, { ended, stop });
}

/** A new topic, and a group of the same name. */
export async function newTopic(url, { partitions = 1, settings = {} } = {}) {
  const topic = `changes-${randomUUID()}`;
  const brokers = new URL(url).host;
  const options = { clientId: 'test', bootstrapBrokers: [brokers], retries: 20, retryDelay: 100 };
  const admin = new Admin(options);
  const producer = new Producer(options);
  onTestFinished(async () => void (await Promise.all([admin.close(), producer.close()])));

  async function create(name, count = 1, own = {}) {
    const configs = Object.entries(own).map(([name, value]) => ({ name, value: String(value) }));
    await admin.createTopics({ topics: [name], partitions: count, replicas: 1, configs });
    await eventually(() => producer.metadata({ topics: [name] })).toBeDefined();
  }
  await create(topic, partitions, settings);

  return {
    topic,
    config: { brokers, topic, group: topic },
    admin,
    producer,
    create,
    /** Each message is a value, or an object with one. */
    async send(messages, compression?) {
      const bytes = (text) => (typeof text === 'string' ? Buffer.from(text) : text);
      const records = messages.map((message) => {
        const { key, value, partition = 0, headers } = message?.constructor === Object ? message : { value: message };
        return { topic, partition, key: bytes(key), value: bytes(value), headers };
      });
      // The client may repeat a whole request while one new partition has no leader, which doubles the others' messages.
      for (const some of groupBy<any, number>(records, ({ partition }) => partition).values())
        await producer.send({ messages: some, compression });
    },
    /** By partition; -1 where there is none. */
    async committed() {
      const topics = [{ name: topic, partitionIndexes: [...Array(partitions).keys()] }];
      const [group] = await admin.listConsumerGroupOffsets({ groups: [{ groupId: topic, topics }] });
      const sorted = group.topics[0].partitions.toSorted((a, b) => a.partitionIndex - b.partitionIndex);
      return sorted.map(({ committedOffset }) => Number(committedOffset));
    },
    async members() {
      const groups = await admin.describeGroups({ groups: [topic] });
      return [...groups.get(topic).members.keys()];
    },
    async deadLetters() {
      const topics = [`${topic}.dead-letters`];
      const consumer = new Consumer({ ...options, groupId: randomUUID(), maxWaitTime: 100 });
      try {
        const stream = await consumer.consume({ topics, mode: 'earliest', autocommit: false, maxFetches: 2 });
        return (await stream.toArray()).map(({ key, value, headers }) => ({
          key,
          value,
          headers: Object.fromEntries([...headers].map((pair) => pair.map(String))),
        }));
      } finally {
        await consumer.close(true);
      }
    },
  };
}
