import type { EmbeddedEndpoint } from '../../sparql/embedded-endpoint.js';
import { pause } from '../../util/concurrency.js';
import type { Feed } from './feed.js';

const LOOK_EVERY_MS = 500;

/**
 * A pass over the entities of an embedded store when its files have changed, and then lain still for a moment.
 * It compares their sizes and times, which also works on network drives and through editors that replace a file.
 */
export function filesFeed(store: string, entities: string[], endpoint: EmbeddedEndpoint): Feed {
  return {
    name: `files of ${store}`,
    async run({ signal, cursor, pass, lastBuild, isWell }) {
      let seen = endpoint.versionOfFiles();
      const builtAt = await lastBuild();
      // What the files were at an index-all is known only if this process had loaded them before it.
      const isBuilt = builtAt !== undefined && builtAt >= endpoint.versionSince;
      let followed = isBuilt ? endpoint.version : ((await cursor.read()) ?? (builtAt === undefined ? seen : ''));
      await cursor.save(followed);
      for (;;) {
        isWell();
        await pause(LOOK_EVERY_MS, signal);
        const before = seen;
        seen = endpoint.versionOfFiles();
        if (seen !== before || seen === followed) continue;
        await pass(entities);
        followed = seen;
        await cursor.save(followed);
      }
    },
  };
}
