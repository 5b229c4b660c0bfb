import { Cron } from 'croner';
import type { EntityConfig } from '../../config/schema.js';
import type { Site } from '../../config/site.js';
import { messageOf } from '../../errors.js';
import { pause } from '../../util/concurrency.js';
import { excerpt } from '../../util/text.js';
import type { Feed } from './feed.js';

/** Timers stand still while the machine sleeps, and do not follow its clock. */
const LONGEST_SLEEP_MS = 30_000;

/** A pass over an entity at set times. One that fell due while no process ran is made up for, once. */
export function scheduleFeed({ name, schedule = '', time_zone: timezone = 'UTC' }: EntityConfig, site: Site): Feed {
  try {
    new Intl.DateTimeFormat('en', { timeZone: timezone });
  } catch {
    throw site
      .at('time_zone')
      .error(`"${timezone}" is not a time zone.`, 'Write a name such as Europe/Brussels, or UTC.');
  }
  const wrong = (cause: string): Error =>
    site.at('schedule').error(cause, 'Write minute, hour, day, month and weekday in quotes, such as "30 2 * * *".');
  let cron: Cron;
  try {
    cron = new Cron(schedule, { timezone });
  } catch (error) {
    throw wrong(`this is not cron syntax (${excerpt(messageOf(error), 120)}).`);
  }
  if (!cron.nextRun()) throw wrong('this time never comes.');

  return {
    name: `schedule of ${name}`,
    async run({ signal, cursor, pass, isWell }) {
      const saved = await cursor.read();
      let last = Math.min(typeof saved === 'number' ? saved : Infinity, Date.now());
      for (;;) {
        await cursor.save(last);
        isWell();
        const due = cron.nextRun(new Date(last))?.getTime() ?? Infinity;
        while (Date.now() < due) await pause(Math.min(due - Date.now(), LONGEST_SLEEP_MS), signal);
        last = Date.now();
        await pass([name]);
      }
    },
  };
}
