import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { FastifyPluginAsync, FastifyReply } from 'fastify';
import { API_HEADERS } from './headers.js';

const ASSETS = { 'console.js': 'text/javascript', 'console.css': 'text/css', 'icon.svg': 'image/svg+xml' };

/** Nothing but the console's own files and API, and no way from a string to markup. */
const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  ...['base-uri', 'form-action', 'frame-ancestors', 'trusted-types'].map((name) => `${name} 'none'`),
  "require-trusted-types-for 'script'",
].join('; ');

async function send(reply: FastifyReply, file: string, type: string): Promise<FastifyReply> {
  const content = await readFile(createRequire(import.meta.url).resolve(`#console/${file}`));
  return reply
    .type(`${type}; charset=utf-8`)
    .headers({ 'content-security-policy': POLICY, 'referrer-policy': 'same-origin', ...API_HEADERS })
    .send(content);
}

/** The console's files. They hold no data, so they are open to anyone. */
export const consolePages: FastifyPluginAsync = async (app) => {
  app.get('/', ({ url }, reply) => {
    const [path = ''] = url.split('?');
    // Every address in the page is relative, so that a proxy may put it under any path.
    if (!path.endsWith('/')) return reply.redirect(`./${path.split('/').at(-1)}/`);
    return send(reply, 'index.html', 'text/html');
  });
  for (const [file, type] of Object.entries(ASSETS)) app.get(`/assets/${file}`, (_, reply) => send(reply, file, type));
};
