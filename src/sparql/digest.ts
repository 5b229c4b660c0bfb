import { createHash, randomBytes } from 'node:crypto';

const ALGORITHMS: Readonly<Record<string, string>> = { MD5: 'md5', 'SHA-256': 'sha256' };

/** Makes the `Authorization` header of each POST to a path. */
export type DigestSigner = (path: string) => string;

/** Answers a `WWW-Authenticate` header by RFC 7616, if it offers Digest in a form that we know. */
export function digestSigner(header: string, user: string, password: string): DigestSigner | undefined {
  const challenge = /\bDigest\s+(.*)/i.exec(header)?.[1] ?? '';
  const field = (name: string): string | undefined => {
    const [, quoted, bare] = new RegExp(`\\b${name}=(?:"([^"]*)"|([^\\s,]+))`, 'i').exec(challenge) ?? [];
    return quoted ?? bare;
  };
  const [realm = '', nonce, opaque, qop, algorithm = 'MD5'] = ['realm', 'nonce', 'opaque', 'qop', 'algorithm'].map(
    field,
  );
  const hashName = ALGORITHMS[algorithm.toUpperCase()];
  if (!nonce || !hashName) return undefined;
  const hash = (...parts: string[]): string => createHash(hashName).update(parts.join(':')).digest('hex');

  let count = 0;
  return (uri) => {
    const nc = (++count).toString(16).padStart(8, '0');
    const cnonce = randomBytes(12).toString('hex');
    const response = hash(hash(user, realm, password), nonce, ...(qop ? [nc, cnonce, 'auth'] : []), hash('POST', uri));
    const quoted = Object.entries({ username: user, realm, nonce, uri, response, opaque, cnonce: qop && cnonce })
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => `${name}="${value?.replace(/["\\]/g, '\\$&')}"`);
    return `Digest ${[...quoted, `algorithm=${algorithm}`, ...(qop ? ['qop=auth', `nc=${nc}`] : [])].join(', ')}`;
  };
}
