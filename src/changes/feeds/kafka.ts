import type * as Kafka from '@platformatic/kafka';
import type { Site } from '../../config/site.js';
import { hasCode, messageOf } from '../../errors.js';
import { briefly, untilAborted } from '../../util/concurrency.js';
import type { Change } from '../change.js';
import { readChange } from '../formats/read.js';
import type { Feed, FeedContext } from './feed.js';
import { cannotRead, cannotSetAside } from './kafka-errors.js';
import type { KafkaSettings } from './kafka-settings.js';
import { acceptJavaFraming } from './kafka-snappy.js';

type Message = Kafka.Message<Buffer | undefined, Buffer | undefined, Buffer, Buffer>;
type Stream = Kafka.MessagesStream<Buffer, Buffer, Buffer, Buffer>;

const BATCH_MESSAGES = 5000;
const BATCH_BYTES = 4 * 2 ** 20;
const LEAVE_TIMEOUT_MS = 1000;

/** Few and short retries: their timers outlive `close`, and a longer outage is met by running the feed again. */
const CLIENT = { clientId: 'index-orchestrator', retries: 5, retryDelay: 200 };

/** A successor's join waits until a killed member has expired, which has to fit in the client's 30 s for a request. */
const MEMBERSHIP = { sessionTimeout: 15_000, rebalanceTimeout: 20_000, heartbeatInterval: 2000 };

export async function kafkaFeed(settings: KafkaSettings, site: Site): Promise<Feed> {
  const client = await import('@platformatic/kafka').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw site.error('the Kafka client is not installed.', 'Run `npm install @platformatic/kafka@1`.');
  });
  acceptJavaFraming(client.compressionsAlgorithms.snappy);
  return { name: `Kafka topic ${settings.topic}`, run: (context) => new Subscription(client, settings, context).run() };
}

/** One membership of the consumer group, from joining until an error or the abort. */
class Subscription {
  private readonly consumer: Kafka.Consumer;
  private readonly producer: Kafka.Producer;
  /** Aborts with the context, and when the client fails in the background. */
  private readonly ending = new AbortController();
  private stream: Stream | undefined;

  constructor(
    private readonly client: typeof Kafka,
    private readonly settings: KafkaSettings,
    private readonly context: FeedContext,
  ) {
    const options = { ...CLIENT, ...settings.connection };
    this.consumer = new client.Consumer({ ...options, ...MEMBERSHIP, groupId: settings.group });
    this.producer = new client.Producer({ ...options, autocreateTopics: true });
    for (const user of [this.consumer, this.producer] as Kafka.Base[]) {
      user.on('client:broker:connect', hearErrors).on('client:broker:failed', hearErrors);
    }
    this.consumer.on('error', (error) => this.ending.abort(error));
    // The client sends no further heartbeat after a failed one, and would read on outside the group.
    this.consumer.on('consumer:heartbeat:error', ({ error }) => this.ending.abort(error));
  }

  async run(): Promise<void> {
    const { signal } = this.context;
    if (signal.aborted) return;
    const stop = (): void => this.ending.abort(signal.reason);
    signal.addEventListener('abort', stop);
    try {
      const stream = await this.subscribe();
      this.context.isWell();
      const messages = stream[Symbol.asyncIterator]();
      for (;;) {
        const first = await this.ask(messages.next());
        if (first.done) throw cannotRead('the client has stopped', this.settings);
        // The stream's own limit counts messages, not bytes, and an idle broker's empty answer overrides it.
        stream.pause();
        for (const batch of batchesOf(first.value, stream)) await this.take(batch);
        stream.resume();
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      signal.removeEventListener('abort', stop);
      await this.close();
    }
  }

  private ask<T>(request: Promise<T>): Promise<T> {
    return untilAborted(request, this.ending.signal).catch((error) => {
      throw cannotRead(error, this.settings);
    });
  }

  private async subscribe(): Promise<Stream> {
    const { consumer, settings } = this;
    const topics = [settings.topic];
    this.rejoinOnNewPartitions(await this.ask(consumer.metadata({ topics })));
    consumer.topics.track(settings.topic);
    await this.ask(consumer.joinGroup({}));
    await this.repairOffsets();
    this.stream = await this.ask(
      consumer.consume({
        topics,
        mode: 'committed',
        fallbackMode: 'earliest',
        autocommit: false,
        maxBytes: BATCH_BYTES,
        maxBytesPerPartition: BATCH_BYTES / 4,
        // A hint from an aborted transaction does no harm, whereas the client's filter for those can drop others.
        isolationLevel: this.client.FetchIsolationLevels.READ_UNCOMMITTED,
      }),
    );
    return this.stream.on('error', (error) => this.ending.abort(error));
  }

  /** The client assigns partitions only on a join, so it would never read one that is added later. */
  private rejoinOnNewPartitions(initial: Kafka.ClusterMetadata): void {
    const countIn = ({ topics }: Kafka.ClusterMetadata): number =>
      topics.get(this.settings.topic)?.partitionsCount ?? 0;
    let known = countIn(initial);
    this.consumer.on('client:metadata', (metadata) => {
      if (countIn(metadata) <= known) return;
      known = countIn(metadata);
      this.consumer.joinGroup({}).catch((error) => this.ending.abort(error));
    });
  }

  /** The client falls back only where nothing is committed. An offset that retention has passed would fail forever. */
  private async repairOffsets(): Promise<void> {
    const { consumer } = this;
    const { topic } = this.settings;
    const partitions = consumer.assignments?.find((assignment) => assignment.topic === topic)?.partitions ?? [];
    if (partitions.length === 0) return;
    const offsetsIn = async (answer: Promise<Kafka.Offsets>): Promise<bigint[]> =>
      (await this.ask(answer)).get(topic) ?? [];
    const { EARLIEST, LATEST } = this.client.ListOffsetTimestamps;
    const isolationLevel = this.client.FetchIsolationLevels.READ_UNCOMMITTED;
    const committed = await offsetsIn(consumer.listCommittedOffsets({ topics: [{ topic, partitions }] }));
    const starts = await offsetsIn(consumer.listOffsets({ topics: [topic], timestamp: EARLIEST, isolationLevel }));
    const ends = await offsetsIn(consumer.listOffsets({ topics: [topic], timestamp: LATEST, isolationLevel }));
    for (const partition of partitions) {
      const [offset = -1n, start = 0n, end = 0n] = [committed[partition], starts[partition], ends[partition]];
      if (offset < 0n || (offset >= start && offset <= end)) continue;
      this.context.warn(
        { topic, partition, offset: String(offset), resumed: String(start) },
        'Kafka no longer has the next message, so changes may have been missed. All documents are built again.',
      );
      await this.context.pass();
      await this.commit(new Map([[partition, start]]));
    }
  }

  private async take(batch: Message[]): Promise<void> {
    const changes: Change[] = [];
    const causes = new Map<Message, string>();
    for (const message of batch) {
      try {
        if (message.value) changes.push(readChange(message.value));
      } catch (error) {
        if (!hasCode(error, 'change_invalid')) throw error;
        causes.set(message, messageOf(error));
      }
    }
    // Before the dead letters, which a failure here would otherwise write again on each attempt.
    if (changes.length > 0) await this.context.apply(changes);

    const next = new Map<number, bigint>();
    try {
      for (const message of batch) {
        const cause = causes.get(message);
        if (cause !== undefined) await this.setAside(message, cause);
        next.set(message.partition, message.offset + 1n);
      }
    } finally {
      await this.commit(next);
    }
  }

  private async setAside(message: Message, cause: string): Promise<void> {
    const { topic, partition, key, value } = message;
    const { deadLetterTopic } = this.settings;
    const facts = { cause, topic, partition, offset: String(message.offset) };
    const headers = new Map(message.headers);
    for (const [name, fact] of Object.entries(facts)) {
      headers.set(Buffer.from(`dead-letter-${name}`), Buffer.from(String(fact)));
    }
    // Compressed, because the original may have fitted the broker's limit only that way.
    const sent = this.producer.send({
      messages: [{ topic: deadLetterTopic, key, value, headers }],
      acks: this.client.ProduceAcks.ALL,
      compression: 'gzip',
    });
    await untilAborted(sent, this.ending.signal).catch((error) => {
      throw cannotSetAside(error, message, this.settings);
    });
    this.context.warn(facts, `A malformed Kafka message was copied to "${deadLetterTopic}" and skipped.`);
  }

  /** `next` maps partitions to the offset to read next. */
  private async commit(next: Map<number, bigint>): Promise<void> {
    if (next.size === 0) return;
    const { topic } = this.settings;
    const offsets = [...next].map(([partition, offset]) => ({ topic, partition, offset, leaderEpoch: -1 }));
    await this.ask(this.consumer.commit({ offsets }));
  }

  private async close(): Promise<void> {
    const { consumer, producer, stream } = this;
    const pools = [consumer.connections, producer.connections, ...(stream ? [stream.connections] : [])];
    const openSockets = (): Kafka.Connection['socket'][] =>
      pools.flatMap((pool) => [...pool].map(([, connection]) => connection.socket));
    const sockets = openSockets();
    stream?.destroy();
    // Leaving spares the successor a wait. Where it fails or hangs, the client keeps its connections open.
    await briefly(Promise.all([consumer.close(true), producer.close()]), LEAVE_TIMEOUT_MS);
    sockets.push(...openSockets());
    for (const pool of pools) pool.close(() => {});
    for (const socket of sockets) socket?.destroy();
  }
}

/** The client hears only a connection's first error, and a second would end the process. Its requests fail anyway. */
function hearErrors({ connection }: Kafka.ConnectionPoolEventPayload): void {
  connection.on('error', () => {});
}

/** Cuts what has arrived into batches, and waits for nothing more. */
function* batchesOf(first: Message, stream: Stream): Iterable<Message[]> {
  let message: Message | null = first;
  while (message) {
    const batch: Message[] = [];
    for (let bytes = 0; message && batch.length < BATCH_MESSAGES && bytes < BATCH_BYTES; message = stream.read()) {
      batch.push(message);
      bytes += message.value?.length ?? 0;
    }
    yield batch;
  }
}
