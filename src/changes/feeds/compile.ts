import type { LoadedConfig } from '../../config/load.js';
import type { IndexPlan } from '../../pipeline/index-plan.js';
import type { Stores } from '../../pipeline/stores.js';
import { loadTemplate } from '../../templates/template.js';
import type { Feed } from './feed.js';
import { filesFeed } from './files.js';
import { kafkaSettings } from './kafka-settings.js';
import { pollFeed } from './poll.js';

/** Throws the faults of the feeds' options. The function that it gives loads the clients. */
export async function compileFeeds(
  loaded: LoadedConfig,
  stores: Stores,
  plans: IndexPlan[],
): Promise<() => Promise<Feed[]>> {
  const { config, site, resources } = loaded;
  const feeds: Feed[] = [];
  for (const [i, entity] of config.indexing.orchestrator.list.entries()) {
    const here = site.at('indexing', 'orchestrator', 'list', i);
    if (entity.schedule !== undefined) feeds.push((await import('./schedule.js')).scheduleFeed(entity, here));
    else if (entity.time_zone) throw here.at('time_zone').error('there is no `schedule`.', 'Add one, or remove this.');
  }
  for (const [i, poll] of config.changes.polls.entries()) {
    const here = site.at('changes', 'polls', i);
    const options = { syntax: 'sparql' as const, uriNames: [], entityConfig: {}, resources };
    const template = loadTemplate(poll.query, here.at('query').place, options);
    feeds.push(await pollFeed(template, stores.get(poll.store, here.at('store')).store, poll));
  }
  for (const { name, store, endpoint } of stores.watched()) {
    const readers = plans
      .flatMap(({ entities }) => entities)
      .filter(({ dependencies }) => dependencies.queries.some((query) => query.store === store));
    feeds.push(
      filesFeed(
        name,
        readers.map((entity) => entity.name),
        endpoint,
      ),
    );
  }
  const here = site.at('changes', 'kafka');
  const kafka = config.changes.kafka && kafkaSettings(config.changes.kafka, resources, here);
  return async () => (kafka ? [...feeds, await (await import('./kafka.js')).kafkaFeed(kafka, here)] : feeds);
}
