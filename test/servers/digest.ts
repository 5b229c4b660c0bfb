import { createHash, randomUUID } from 'node:crypto';

const md5 = (...parts: string[]) => createHash('md5').update(parts.join(':')).digest('hex');

/** Asks `url` for a challenge and returns the Digest `Authorization` header (RFC 2617) for one POST to it. */
export async function digestAuthorization(url: string, user: string, password: string): Promise<string> {
  const response = await fetch(url);
  await response.arrayBuffer();
  const challenge = response.headers.get('www-authenticate') ?? '';
  const fields = [...challenge.matchAll(/(\w+)="([^"]*)"/g)].map(([, name, value]) => [name, value]);
  const { realm, nonce, opaque = '' } = Object.fromEntries(fields);
  if (!nonce) throw new Error(`${url} answered ${response.status} without a Digest challenge`);

  const { pathname, search } = new URL(url);
  const uri = pathname + search;
  const count = '00000001';
  const cnonce = randomUUID();
  const proof = md5(md5(user, realm, password), nonce, count, cnonce, 'auth', md5('POST', uri));
  const quoted = Object.entries({ username: user, realm, nonce, uri, cnonce, opaque, response: proof });
  return `Digest ${quoted.map(([name, value]) => `${name}="${value}"`).join(', ')}, qop=auth, nc=${count}`;
}
