import { randomBytes } from 'node:crypto';

/** As in `books-20270102094251-3fa9c1`. The random part keeps two processes apart. */
export function generationName(index: string): string {
  const timestamp = new Date().toISOString().replace(/\D/g, '').slice(0, 14);
  return `${index}-${timestamp}-${randomBytes(3).toString('hex')}`;
}
