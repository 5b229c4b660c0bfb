import { isDeepStrictEqual } from 'node:util';
import type { Resources } from '../config/resources.js';
import type { EntityConfig } from '../config/schema.js';
import type { Site } from '../config/site.js';
import { OrchestratorError } from '../errors.js';
import { facetKind } from '../facets/compile.js';
import { attempt, gather, once, throwAll } from '../faults.js';
import { readAdjustments } from '../shapes/adjustments.js';
import { buildModel, type FieldModel } from '../shapes/model.js';
import { digest } from '../targets/seal.js';
import type { IndexDefinition, Target } from '../targets/target.js';
import { distinct, groupBy } from '../util/collections.js';
import { isObject } from '../util/json.js';
import { parseJson } from '../util/parse-json.js';
import { suggest } from '../util/text.js';
import { EntityCompiler, type Shared, type Surroundings } from './compile-entity.js';
import { EntityFiles } from './entity-files.js';
import type { IndexPlan } from './index-plan.js';
import { indexSchema } from './index-schema.js';

/** The entity list, as far as it compiles. */
export interface Compilation {
  /** Of the indices without a fault. */
  plans: IndexPlan[];
  /** Of every entity, by index. Their parts that have no fault can be used. */
  compilers: EntityCompiler[];
  faults: OrchestratorError[];
}

/** Turns the entity list into one plan for each index. The faults of the user's files are thrown from here, together. */
export async function compilePlans(target: Target, around: Surroundings): Promise<IndexPlan[]> {
  const { plans, faults } = await compileAll(target, around);
  throwAll(faults);
  return plans;
}

export async function compileAll(target: Target, around: Surroundings): Promise<Compilation> {
  const { loaded, functions } = around;
  const { list } = loaded.config.indexing.orchestrator;
  const site = loaded.site.at('indexing', 'orchestrator', 'list');
  const files = list.map((config, i) => new EntityFiles(config, site.at(i), loaded));
  const { plans, compilers, faults }: Compilation = { plans: [], compilers: [], faults: [] };
  for (const [i, entity] of files.entries()) await attempt(() => checkOrder(entity, files.slice(0, i)), faults);
  for (const [name, entities] of groupBy(files, ({ config }) => config.index)) {
    const languages = distinct(entities.flatMap(({ config }) => config.languages ?? []));
    const shared = { languages, model: once(() => modelOf(entities, languages)) };
    const own = entities.map((one) => new EntityCompiler(one, shared, around));
    compilers.push(...own);
    const plan = await attempt(() => planIndex(name, own, shared, target, around), faults);
    if (plan) plans.push(plan);
  }
  await attempt(() => checkFunctions(Object.keys(functions), list, site), faults);
  return { plans, compilers, faults };
}

function checkOrder({ config, site }: EntityFiles, before: EntityFiles[]): void {
  const earlier = before.map((one) => one.config.name);
  if (earlier.includes(config.name))
    throw site.at('name').error(`two entities are named "${config.name}".`, 'Rename one of them.');
  const unknown = config.depends_on?.find((name) => !earlier.includes(name));
  if (unknown === undefined) return;
  for (const one of before) one.site.at('name').requireSound();
  const remedy = `List it above this one. For an index that others write, use \`schedule\`, or report the URIs. ${suggest(unknown, earlier, 'earlier entities')}`;
  throw site.at('depends_on').error(`no earlier entity is named "${unknown}".`, remedy);
}

function checkFunctions(names: string[], list: EntityConfig[], site: Site): void {
  const used = list.flatMap(({ facets }) => facets).filter((facet) => facetKind(facet) === 'function');
  const unused = names.find((name) => !used.some((facet) => (facet.function ?? facet.name) === name));
  if (!unused) return;
  for (const i of list.keys()) site.at(i, 'facets').requireSound();
  throw site.error(
    `no entity uses the facet function "${unused}".`,
    `Add \`- name: ${unused}\` to an entity's \`facets\`.`,
  );
}

async function planIndex(
  name: string,
  compilers: EntityCompiler[],
  shared: Shared,
  target: Target,
  around: Surroundings,
): Promise<IndexPlan> {
  const files = compilers.map((one) => one.files);
  const settings = once(() => readSettings(files, around.loaded.resources));
  const define = async (): Promise<IndexDefinition> => {
    const [model, facets, own] = await gather([
      shared.model,
      () => gather(compilers.map((one) => one.facets)),
      settings,
    ]);
    const sites = files.flatMap(({ site }, i) =>
      (facets[i] ?? []).map(({ facet }, n) => [facet, site.at('facets', n)] as const),
    );
    const prints = files.map(({ config, resources }) => [config, resources.fingerprint()]);
    const fingerprint = digest(JSON.stringify([own?.body, prints]));
    return { name, fingerprint, schema: indexSchema(model, new Map(sites)), settings: own };
  };
  const [entities, defined, model] = await gather([
    () => gather(compilers.map((one) => one.entity)),
    async () => {
      const definition = await define();
      try {
        return { definition, index: target.index(definition) };
      } catch (error) {
        if (!(error instanceof OrchestratorError) || error.file) throw error;
        throw new OrchestratorError(error.code, error.message, error.remedy, files[0]?.site.at('index').place);
      }
    },
    shared.model,
  ]);
  return { ...defined, entities, model };
}

async function modelOf(files: EntityFiles[], languages: string[]): Promise<FieldModel> {
  const shaped = await gather(files.map((one) => one.shaped));
  const fields = files.map(({ config: { name, fields = {} }, site }, i) => ({
    name,
    fields,
    site: site.at('fields'),
    prefixes: shaped[i]?.shapes.graph.prefixes ?? new Map(),
  }));
  return buildModel(shaped, { languages, adjustment: await readAdjustments(fields, (files[0] as EntityFiles).site) });
}

function readSettings(entities: EntityFiles[], resources: Resources): IndexDefinition['settings'] {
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
