import { expect, it } from 'vitest';
import { resolveConnection } from '../../src/config/connection.js';
import { redactor } from '../../src/network/redact.js';

const SECRET = 'p&ss "w/ö\\rd+$';
const redactorOf = (options: object) =>
  redactor(resolveConnection({ url: 'http://127.0.0.1/sparql', ...options } as never, {} as never, {} as never));

const SPELLINGS = [
  SECRET,
  encodeURIComponent(SECRET),
  encodeURIComponent(encodeURIComponent(SECRET)),
  new URLSearchParams({ a: SECRET }).toString().slice(2).toLowerCase(),
  JSON.stringify(SECRET).slice(1, -1),
  JSON.stringify(SECRET).slice(1, -1).replace('/', '\\/').replace('ö', '\\u00F6').replace('&', '\\u0026'),
  SECRET.replace('&', '&amp;').replace('"', '&#34;'),
];

it.each([
  { user: 'ann', password: SECRET },
  { url: `http://ann:${encodeURIComponent(SECRET)}@127.0.0.1/` },
  { url: `http://127.0.0.1/?key=${encodeURIComponent(SECRET)}` },
  { token: SECRET },
  { api_key: SECRET },
  { headers: { 'X-Key': SECRET } },
  { headers: { Cookie: `a=1; session=${SECRET}` } },
])('hides every spelling of the secret in %j', (options) => {
  const redact = redactorOf(options);
  expect(SPELLINGS.map((text) => redact(`(${text})`))).toEqual(SPELLINGS.map(() => '([redacted])'));
});

it('hides the Basic value', () => {
  expect(redactorOf({ user: 'ann', password: 'x' })('Basic YW5uOng=, YW5uOng, ann:x')).toBe(
    '[redacted], [redacted], [redacted]',
  );
});

it('hides short values only where they cannot be part of the message', () => {
  const redact = redactorOf({ url: 'http://127.0.0.1/?key=1', user: 'ann', password: 'test', headers: { a: 'e' } });
  expect(redact('latest error in line 1: ?key=1&p=test p%3Dtest')).toBe(
    'latest error in line 1: ?[redacted]&p=[redacted] p%3D[redacted]',
  );
});
