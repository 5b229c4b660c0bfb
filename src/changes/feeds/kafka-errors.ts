import { messageOf, OrchestratorError } from '../../errors.js';
import { excerpt } from '../../util/text.js';
import type { KafkaSettings } from './kafka-settings.js';

/** The client wraps what went wrong in a layer for each retry, broker and connection. */
function layersOf(error: unknown): unknown[] {
  const inner = error instanceof AggregateError ? error.errors.at(-1) : error instanceof Error && error.cause;
  return inner ? [error, ...layersOf(inner)] : [error];
}

function causeOf(error: unknown): string {
  return excerpt(messageOf(layersOf(error).at(-1)).trim().replace(/\.$/, ''), 300);
}

function remedyFor(error: unknown, { topic, group }: KafkaSettings): string {
  const codes = layersOf(error)
    .flatMap((layer) => [Object(layer).code, Object(layer).apiId])
    .join(' ');
  if (/AUTHENTICATION|SASL/.test(codes)) return 'Check `user`, `password` and `mechanism`.';
  if (/AUTHORIZATION/.test(codes)) return `Allow this user to read the topic "${topic}" and the group "${group}".`;
  if (/CERT|UNABLE_TO_VERIFY/.test(codes)) return "Check `ca_file`, and that the broker's certificate names its host.";
  if (/OFFSET_OUT_OF_RANGE/.test(codes))
    return 'The feed resumes at the oldest message, and has all documents built again.';
  if (/UNSUPPORTED_COMPRESSION/.test(codes)) {
    return 'Compress the topic with gzip, snappy or lz4. zstd needs Node.js 22.15 or later.';
  }
  // The client drops the code of this one.
  if (causeOf(error).startsWith('Unknown topic')) return 'Create the topic, or correct `topic`.';
  return 'Check that the brokers run, that `brokers`, `tls` and `user` suit their listener, and that the addresses they advertise can be reached from here.';
}

export function cannotRead(error: unknown, settings: KafkaSettings): OrchestratorError {
  const message = `The Kafka topic "${settings.topic}" at ${settings.brokers} cannot be read: ${causeOf(error)}.`;
  return new OrchestratorError('feed_unavailable', message, remedyFor(error, settings));
}

export function cannotSetAside(
  error: unknown,
  { partition, offset }: { partition: number; offset: bigint },
  { topic, deadLetterTopic }: KafkaSettings,
): OrchestratorError {
  return new OrchestratorError(
    'feed_unavailable',
    `The malformed message at offset ${offset} of "${topic}", partition ${partition}, cannot be written to "${deadLetterTopic}": ${causeOf(error)}. The feed does not go past it.`,
    'Create that topic or correct `dead_letter_topic`, allow this user to write to it, and let its `max.message.bytes` fit the message.',
  );
}
