import { isIP } from 'node:net';
import { readSecret } from '../../config/connection.js';
import type { Resources } from '../../config/resources.js';
import type { KafkaConfig } from '../../config/schema.js';
import type { Site } from '../../config/site.js';

const ADDRESS = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d+))?$/i;
const DEFAULT_PORT = 9092;

export interface KafkaSettings {
  topic: string;
  deadLetterTopic: string;
  group: string;
  /** As messages show them. */
  brokers: string;
  /** In the client's terms. */
  connection: {
    bootstrapBrokers: Address[];
    tls?: { ca?: string };
    tlsServerName?: boolean;
    sasl?: { mechanism: NonNullable<KafkaConfig['mechanism']>; username: string; password: string };
  };
}

interface Address {
  host: string;
  port: number;
}

export function kafkaSettings(config: KafkaConfig, resources: Resources, site: Site): KafkaSettings {
  const { topic, group, dead_letter_topic: deadLetterTopic = `${topic}.dead-letters` } = config;
  if (deadLetterTopic === topic) {
    throw site.at('dead_letter_topic').error('a malformed message would come back forever.', 'Name another topic.');
  }
  // Kafka's own tools take a list with commas, so that is what an environment variable tends to hold.
  const brokers = config.brokers.flatMap((entry) => entry.split(',')).map((entry) => entry.trim());
  const bootstrapBrokers = brokers.map((entry) => parseAddress(entry, site.at('brokers')));
  const connection: KafkaSettings['connection'] = { bootstrapBrokers, sasl: login(config, resources, site) };

  const { ca_file, tls = ca_file !== undefined } = config;
  if (!tls && ca_file) throw site.at('ca_file').error('it has no use with `tls: false`.', 'Remove one of the two.');
  if (tls) {
    connection.tls = { ca: ca_file && resources.read(ca_file, site.at('ca_file').place).text };
    // Hosted clusters route by the server name, which RFC 6066 does not allow to be an IP address.
    connection.tlsServerName = bootstrapBrokers.every(({ host }) => !isIP(host));
  }
  return { topic, deadLetterTopic, group, brokers: brokers.join(', '), connection };
}

function parseAddress(entry: string, site: Site): Address {
  const [, ipv6, host = ipv6, digits = DEFAULT_PORT] = ADDRESS.exec(entry) ?? [];
  const port = Number(digits);
  if (host && port > 0 && port <= 65_535) return { host, port };
  // The entry is not shown, since a URL may hold a password.
  throw site.error('expected `host:port`.', 'Write each broker as in `localhost:9092`, without a scheme or a login.');
}

function login(config: KafkaConfig, resources: Resources, site: Site): KafkaSettings['connection']['sasl'] {
  const { user, mechanism } = config;
  const password = readSecret(config, 'password', resources, site);
  if (user === undefined && password === undefined && mechanism === undefined) return undefined;
  if (user === undefined) throw site.error('SASL needs a user.', 'Add `user`.');
  if (password === undefined) throw site.error('SASL needs a password.', 'Add `password` or `password_file`.');
  return { mechanism: mechanism ?? 'PLAIN', username: user, password };
}
