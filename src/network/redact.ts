import type { Connection } from '../config/connection.js';
import { distinct } from '../util/collections.js';

const MASK = '[redacted]';
/** A shorter value is as likely to be part of the message as of the request. It is hidden only beside its name. */
const SHORTEST = 4;
/** A shorter value is hidden only where it stands as a word. */
const SHORTEST_WITHIN_WORDS = 8;
const ENTITIES: Readonly<Record<string, string>> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };

/** Takes the secrets out of a server's text. Call it before shortening the text, which could cut one in two. */
export type Redact = (text: string) => string;

/** A server or a proxy may echo a request in its error, with all that the connection put into it. */
export function redactor(connection?: Pick<Connection, 'url' | 'headers' | 'login'>): Redact {
  const secrets = distinct(connection ? secretsOf(connection) : [])
    .filter(({ length }) => length >= SHORTEST)
    .sort((a, b) => b.length - a.length);
  if (secrets.length === 0) return (text) => text;
  const pattern = new RegExp(secrets.map(patternOf).join('|'), 'gi');
  return (text) => text.replace(pattern, MASK);
}

function secretsOf({ url, headers, login }: Pick<Connection, 'url' | 'headers' | 'login'>): string[] {
  const cookies = headers.cookie?.split(';').map((cookie) => cookie.replace(/^[^=]*=/, '').trim()) ?? [];
  return [
    ...(login?.password ? [login.password, `${login.user}:${login.password}`] : []),
    // An echo may leave out the scheme, as in `Bearer`, and the padding of Base64.
    ...Object.values(headers).flatMap((value) => [value, value.replace(/^\w+ +|=+$/g, '')]),
    ...cookies,
    ...[...new URL(url).searchParams].map(([name, value]) => (value.length < SHORTEST ? `${name}=${value}` : value)),
  ];
}

function patternOf(secret: string): string {
  const pattern = [...secret].map(spellingsOf).join('');
  if (secret.length >= SHORTEST_WITHIN_WORDS) return pattern;
  return String.raw`(?:(?<!\w)|(?<=%[\da-f]{2}|\\[nrt]|\\u[\da-f]{4}))${pattern}(?!\w)`;
}

/** One character as it is, percent-encoded, and escaped for JSON or HTML. Encoders differ in which they escape. */
function spellingsOf(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const units = character.split('').map((unit) => unit.charCodeAt(0).toString(16).padStart(4, '0'));
  const point = character.codePointAt(0) ?? 0;
  const spellings = [
    units.map((unit) => `\\\\{1,2}u${unit}`).join(''),
    Buffer.from(character).toString('hex').replace(/../g, '%(?:25)?$&'),
    `&(?:#0*${point}|#x0*${point.toString(16)}|${ENTITIES[character] ?? '#'});`,
    ...(character === ' ' ? ['\\+'] : []),
    ...(character === '\t' ? ['\\\\t'] : []),
    ('"\\/'.includes(character) ? '\\\\{0,3}' : '') + units.map((unit) => `\\u${unit}`).join(''),
  ];
  return `(?:${spellings.join('|')})`;
}
