import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cached, mavenDependency } from './cache.js';
import { freePort, LOOPBACK, launch, run, type Server } from './process.js';

const VERSION = '4.1.2';
const CLUSTER_ID = 'aW5kZXgtb3JjaGVzdHJhdA';

const POM = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>test</groupId>
  <artifactId>kafka</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>${VERSION}</version>
    </dependency>
    <!-- Without a logger the broker says neither that it has started nor why it has not. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
`;

export interface KafkaOptions {
  /** Further listeners, from their security protocol, such as `SASL_SSL`, to their port. */
  listeners?: Record<string, number>;
  settings?: Record<string, string | number | boolean>;
  /** Options of `kafka-storage format`, which is where SCRAM users are made. */
  format?: string[];
}

/** Starts one node that is both broker and controller. Its URL is `kafka://host:port`, without TLS or login. */
export async function startKafka(options: KafkaOptions = {}): Promise<Server> {
  const entry = await cached(`kafka-${VERSION}`, async (folder) => {
    writeFileSync(join(folder, 'pom.xml'), POM);
    await mavenDependency('copy-dependencies', { includeScope: 'runtime', outputDirectory: 'lib' }, folder);
  });
  return launch('kafka', async (folder) => {
    const port = await freePort();
    const controller = `${LOOPBACK}:${await freePort()}`;
    const listeners = Object.entries({ PLAINTEXT: port, ...options.listeners }).map(
      ([protocol, number]) => `${protocol}://${LOOPBACK}:${number}`,
    );
    const settings = {
      'process.roles': 'broker,controller',
      'node.id': 1,
      'controller.quorum.voters': `1@${controller}`,
      'controller.listener.names': 'CONTROLLER',
      listeners: [...listeners, `CONTROLLER://${controller}`],
      'advertised.listeners': listeners,
      'listener.security.protocol.map': [
        'CONTROLLER:PLAINTEXT',
        ...['PLAINTEXT', ...Object.keys(options.listeners ?? {})].map((protocol) => `${protocol}:${protocol}`),
      ],
      'log.dirs': 'data',
      'offsets.topic.replication.factor': 1,
      'offsets.topic.num.partitions': 1,
      'group.initial.rebalance.delay.ms': 0,
      // The default would take half of the heap.
      'log.cleaner.dedupe.buffer.size': 2 ** 21,
      ...options.settings,
    };
    const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
    writeFileSync(join(folder, 'server.properties'), lines.join(''));

    const jvm = ['-Xmx384m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-Djava.net.preferIPv4Stack=true'];
    const java = [...jvm, '-cp', join(entry, 'lib', '*')];
    const format = ['format', '--cluster-id', CLUSTER_ID, '--config', 'server.properties', ...(options.format ?? [])];
    await run('java', [...java, 'kafka.tools.StorageTool', ...format], folder);
    return {
      command: 'java',
      args: [...java, 'kafka.Kafka', 'server.properties'],
      url: `kafka://${LOOPBACK}:${port}`,
      readyLine: 'Kafka Server started',
    };
  });
}
