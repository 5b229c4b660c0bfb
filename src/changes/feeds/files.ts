import { pause } from '../../util/concurrency.js';
import type { Feed } from './feed.js';

const LOOK_EVERY_MS = 500;

/**
 * A pass over the entities of an embedded store when its files have changed, and then lain still for a moment.
 * It compares their sizes and times, which also works on network drives and through editors that replace a file.
 */
export function filesFeed(store: string, entities: string[], versionOfFiles: () => string): Feed {
  return {
    name: `files of ${store}`,
    async run({ signal, cursor, pass, lastBuild, isWell }) {
      let seen = versionOfFiles();
      // Nobody knows what the files were at an earlier index-all.
      let followed = (await cursor.read()) ?? ((await lastBuild()) === undefined ? seen : '');
      await cursor.save(followed);
      for (;;) {
        isWell();
        await pause(LOOK_EVERY_MS, signal);
        const before = seen;
        seen = versionOfFiles();
        if (seen !== before || seen === followed) continue;
        await pass(entities);
        followed = seen;
        await cursor.save(followed);
      }
    },
  };
}
