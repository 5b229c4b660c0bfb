import { text } from 'node:stream/consumers';
import { request } from '../test/support/search.js';
import { catalogConfig } from './catalog/prepare.js';
import type { Lab } from './lab.js';
import { type Setting, startNode } from './measure.js';

export interface Service {
  url: string;
  pid?: number;
}

/** Runs `serve` on the catalog for as long as `use` takes. */
export async function withService<Value>(
  lab: Lab,
  setting: Setting,
  use: (service: Service) => Promise<Value>,
): Promise<Value> {
  const { child, ended } = startNode(
    [lab.options.cli, 'serve', '--port', '0', '--config', catalogConfig(lab)],
    setting,
  );
  const log = text(child.stderr);
  try {
    const url = await new Promise<string>((resolve, reject) => {
      let printed = '';
      child.stdout.on('data', (chunk) => {
        printed += chunk;
        const match = /(http:\S+)\s/.exec(printed);
        if (match) resolve(match[1]);
      });
      log.then((errors) => reject(new Error(`serve ended: ${errors}`)), reject);
    });
    return await use({ url, pid: child.pid });
  } finally {
    child.kill();
    await ended;
  }
}

/** Has a service run index-all, and waits for its end. */
export async function indexAllIn(url: string, reset: boolean): Promise<void> {
  const { status, error } = await request(url, 'POST', `/index-all?wait=true&reset=${reset}`, {});
  if (status !== 'succeeded') throw new Error(`index-all ended as ${status}: ${error?.message}`);
}
