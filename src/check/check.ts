import type { CheckedEntity, CheckedIndex, CheckReport } from '../api.js';
import { type Assembly, entityInfo, type Parts } from '../assembly.js';
import type { Site } from '../config/site.js';
import type { Draft } from '../documents/document.js';
import { ERROR_CODES, type OrchestratorError } from '../errors.js';
import { facetKind } from '../facets/compile.js';
import { attempt, flatten } from '../faults.js';
import type { EntityCompiler } from '../pipeline/compile-entity.js';
import type { FieldModel } from '../shapes/model.js';
import { type Trial, tryEntity } from './data.js';
import { Findings } from './findings.js';
import { looseFieldsOf } from './loose-fields.js';
import { needsOf } from './needs.js';
import { checkTemplate, pluralsOf } from './queries.js';
import { type Reach, reach } from './servers.js';
import { checkShapes } from './shapes.js';

type Described = Pick<CheckReport, 'entities' | 'indices' | 'servers'>;

/** Adds to the faults of a configuration all that its sound parts give away. Reads, and never writes. */
export async function check({ parts, faults }: Assembly, live: boolean): Promise<CheckReport> {
  const findings = new Findings([...faults]);
  const described = parts ? await examine(parts, live, findings) : { entities: [], indices: [] };
  const problems = flatten(findings.problems)
    .sort((a, b) => ERROR_CODES[b.code].exit - ERROR_CODES[a.code].exit)
    .map((problem) => problem.toJSON());
  const [first, ...others] = problems;
  const error = first && { ...first, ...(others.length > 0 && { others }) };
  return { ok: !error, ...(error && { error }), problems, warnings: findings.warnings, ...described };
}

async function examine(parts: Parts, live: boolean, findings: Findings): Promise<Described> {
  const reached = await reach(parts, live, findings);
  const entities: CheckedEntity[] = [];
  const drafts: Draft[] = [];
  for (const compiler of parts.compilers) {
    await readFiles(compiler, findings);
    const entity = await attempt(compiler.entity);
    if (!entity) continue;
    const plan = parts.plans.find(({ entities }) => entities.includes(entity));
    const trial = await tryIfReached(compiler, plan?.model, reached, live, findings);
    drafts.push(...(trial?.drafts ?? []));
    entities.push({
      ...entityInfo(entity, compiler.files.config.index, plan?.index.schema),
      plurals: (await compiler.facets()).flatMap(({ facet }) => pluralsOf(facet)),
      ...(trial && { selected: trial.selected }),
    });
  }
  const indices: CheckedIndex[] = [];
  for (const { index, model } of parts.plans) {
    const own = parts.compilers.map(({ files }) => files).filter(({ config }) => config.index === index.name);
    const sample = drafts.filter(({ entity }) => own.some(({ config }) => config.name === entity));
    // Without one of its options, an index would seem to have changed.
    const isKnown = reached.hasTarget && !own.some(({ site }) => site.fault);
    const site = (own[0] as (typeof own)[number]).site.at('index');
    const needs = isKnown ? await reporting(() => needsOf(index, sample), site, findings) : undefined;
    indices.push({ name: index.name, looseFields: looseFieldsOf(model), ...needs });
  }
  return { entities, indices, ...(live && { servers: reached.servers }) };
}

/** The faults of the parts that do not compile are known already. */
async function readFiles({ files, facets }: EntityCompiler, findings: Findings): Promise<void> {
  const shapes = await attempt(files.shapes);
  if (shapes) checkShapes(shapes.graph, findings);
  const ofFacets = (await attempt(facets))?.map(({ facet }) => facet.query?.template) ?? [];
  for (const template of [await attempt(files.ownSelect), await attempt(files.ownConstruct), ...ofFacets])
    if (template) checkTemplate(template, findings);
}

async function tryIfReached(
  compiler: EntityCompiler,
  model: FieldModel | undefined,
  { stores, hasTarget }: Reach,
  live: boolean,
  findings: Findings,
): Promise<Trial | undefined> {
  const { config, site } = compiler.files;
  const { queries } = (await compiler.entity()).dependencies;
  const isReached = (role?: string): boolean =>
    queries.every((query) => (role && query.role !== role) || stores.has(query.store));
  if (!isReached('select') || site.at('graphs').fault) return undefined;
  // A function may call any server.
  const mayRun = { SPARQL: true, template: true, Elasticsearch: hasTarget, function: live };
  const builds = isReached() && config.facets.every((facet) => mayRun[facetKind(facet)]);
  return reporting(() => tryEntity(compiler, { builds, mayBeEmpty: !live, stores, model }, findings), site, findings);
}

async function reporting<T>(step: () => Promise<T>, site: Site, findings: Findings): Promise<T | undefined> {
  const faults: OrchestratorError[] = [];
  const result = await attempt(step, faults);
  for (const fault of faults) findings.failAt(fault, site.place);
  return result;
}
