import { isDeepStrictEqual } from 'node:util';
import type { Resources } from '../config/resources.js';
import type { ObjectSchema } from '../documents/schema.js';
import { OrchestratorError } from '../errors.js';
import { facetKind } from '../facets/compile.js';
import type { Facet } from '../facets/facet.js';
import { facetsSchema } from '../facets/merge.js';
import { buildModel } from '../shapes/model.js';
import { schemaFields } from '../shapes/schema.js';
import { digest } from '../targets/seal.js';
import type { IndexDefinition, Target } from '../targets/target.js';
import { distinct, groupBy } from '../util/collections.js';
import { isObject } from '../util/json.js';
import { parseJson } from '../util/parse-json.js';
import { suggest } from '../util/text.js';
import { type PreparedEntity, prepareEntity, type Surroundings } from './compile-entity.js';
import type { IndexPlan } from './index-plan.js';

/** Turns the entity list into one plan for each index. Every fault of the user's files is thrown from here. */
export async function compilePlans(target: Target, around: Surroundings): Promise<IndexPlan[]> {
  const { config, site, resources } = around.loaded;
  const { list } = config.indexing.orchestrator;
  const listSite = site.at('indexing', 'orchestrator', 'list');
  const prepared: PreparedEntity[] = [];
  for (const [i, entity] of list.entries()) {
    if (prepared.some((other) => other.config.name === entity.name)) {
      throw listSite.at(i, 'name').error(`two entities are named "${entity.name}".`, 'Rename one of them.');
    }
    const earlier = prepared.map((other) => other.config.name);
    const unknown = entity.depends_on?.find((name) => !earlier.includes(name));
    if (unknown !== undefined) {
      const remedy = `List it above this one. For an index that others write, use \`schedule\`, or report the URIs. ${suggest(unknown, earlier, 'earlier entities')}`;
      throw listSite.at(i, 'depends_on').error(`no earlier entity is named "${unknown}".`, remedy);
    }
    prepared.push(await prepareEntity(entity, listSite.at(i), around));
  }

  const used = list.flatMap(({ facets }) => facets).filter((facet) => facetKind(facet) === 'function');
  const unused = Object.keys(around.functions).find(
    (name) => !used.some((facet) => (facet.function ?? facet.name) === name),
  );
  if (unused) {
    throw listSite.error(
      `no entity uses the facet function "${unused}".`,
      `Add \`- name: ${unused}\` to an entity's \`facets\`.`,
    );
  }
  return [...groupBy(prepared, (entity) => entity.config.index)].map(([name, entities]) =>
    planIndex(name, entities, target, resources),
  );
}

function planIndex(name: string, entities: PreparedEntity[], target: Target, resources: Resources): IndexPlan {
  const model = buildModel(entities.map(({ shaped }) => shaped));
  const root: ObjectSchema = { type: 'object', fields: new Map(schemaFields(model)) };
  const sites = new Map(
    entities.flatMap(({ facets, site }) => facets.map(({ facet }, i) => [facet, site.at('facets', i)])),
  );
  const clash = (facet: Facet, message: string): OrchestratorError =>
    new OrchestratorError('config_invalid', message, 'Rename one of the variables or facets.', sites.get(facet)?.place);
  if (sites.size > 0) root.fields.set('facets', facetsSchema([...sites.keys()], clash));

  const languages = distinct(entities.flatMap(({ config }) => config.languages ?? []).map((tag) => tag.toLowerCase()));
  const settings = readSettings(entities, resources);
  const fingerprint = digest(
    JSON.stringify([settings?.body, entities.map(({ config, fingerprint }) => [config, fingerprint])]),
  );
  try {
    return {
      index: target.index({ name, fingerprint, schema: { root, maxDepth: model.maxDepth, languages }, settings }),
      entities: entities.map(({ finish }) => finish(model)),
    };
  } catch (error) {
    if (!(error instanceof OrchestratorError) || error.file) throw error;
    throw new OrchestratorError(error.code, error.message, error.remedy, entities[0]?.site.at('index').place);
  }
}

function readSettings(entities: PreparedEntity[], resources: Resources): IndexDefinition['settings'] {
  let settings: IndexDefinition['settings'];
  for (const { config, site } of entities) {
    if (config.settings === undefined) continue;
    const here = site.at('settings');
    const { file, text } = resources.read(config.settings, here.place);
    const body = parseJson(text, file, 'config_invalid');
    if (!isObject(body)) throw here.error(`${file} is not a JSON object.`, 'Write { "settings": …, "mappings": … }.');
    if (settings && !isDeepStrictEqual(settings.body, body)) {
      throw here.error(
        `this index already has other settings, from ${settings.file}.`,
        'Give entities that share an index one file.',
      );
    }
    settings = { file, body };
  }
  return settings;
}
