import type { LoadedConfig, Site } from '../config/load.js';
import type { EntityConfig } from '../config/schema.js';
import type { Place } from '../errors.js';
import { compileFacet, type FacetSurroundings, readsOtherKeys } from '../facets/compile.js';
import { isIri } from '../rdf/iri.js';
import { defaultConstruct } from '../shapes/default-construct.js';
import { defaultSelect } from '../shapes/default-select.js';
import { readShapesGraph } from '../shapes/files.js';
import type { FieldModel, ShapedEntity } from '../shapes/model.js';
import { chooseRoot } from '../shapes/root.js';
import { selectedClasses } from '../shapes/selected-classes.js';
import { createShaper } from '../shapes/shaper.js';
import { Shapes } from '../shapes/shapes.js';
import { createValidator } from '../shapes/validation.js';
import { type Coverage, coverageOf } from '../sparql/local/coverage.js';
import { compileConstruct } from '../sparql/queries.js';
import { readsOf } from '../sparql/reads/reads.js';
import { compileSelection } from '../sparql/selection.js';
import type { Store } from '../sparql/store.js';
import type { Syntax } from '../templates/escape.js';
import { compileTemplate, loadTemplate, requireUri, type Template } from '../templates/template.js';
import { Entity, type EntityParts } from './entity.js';
import type { EntityQuery } from './entity-query.js';
import { rdfCollector } from './rdf-collector.js';
import { compileTracer } from './tracer.js';

const GENERATED_DEPTH = 2;
const WRITTEN_DEPTH = 8;

/** The servers and functions that entities draw on. */
export interface Surroundings extends Pick<FacetSurroundings, 'search' | 'functions'> {
  loaded: LoadedConfig;
  /** A named store, or the default one. `site` is where it is asked for. */
  store(name: string | undefined, site: Site, graphs?: string[]): { store: Store; pageSize: number };
}

/** An entity that still lacks the field model, which depends on every entity of its index. */
export interface PreparedEntity {
  config: EntityConfig;
  site: Site;
  shaped: ShapedEntity;
  /** Of its files. */
  fingerprint: string;
  facets: EntityParts['facets'];
  finish(model: FieldModel): Entity;
}

export async function prepareEntity(config: EntityConfig, site: Site, around: Surroundings): Promise<PreparedEntity> {
  const resources = around.loaded.resources.fresh();
  const { name, graphs, select_query_param: keyVariable } = config;
  const illegal = graphs?.find((graph) => !isIri(graph));
  if (illegal)
    throw site.at('graphs').error(`"${illegal}" is not an IRI.`, 'Write the full IRI of each graph, without < and >.');
  const batch = config.batch ?? around.loaded.config.indexing.orchestrator.batch;
  const { store, pageSize } = around.store(config.store, site.at('store'), graphs);

  const options = (syntax: Syntax, uriNames: string[]) => ({
    syntax,
    uriNames,
    resources,
    entityConfig: withCamelCase(config),
  });
  const load = (option: 'select' | 'construct', uriNames: string[]): Template | undefined => {
    const file = config[option];
    return file === undefined ? undefined : loadTemplate(file, site.at(option).place, options('sparql', uriNames));
  };
  // An IRI cannot hold braces, so generated queries have nothing else that Nunjucks would read.
  const generated = (kind: string, text: string): Template =>
    compileTemplate({ file: `generated ${kind} of ${name}`, text }, options('sparql', ['uri']), 'njk');

  const ownSelect = load('select', []);
  const ownConstruct = load('construct', ['uri', config.construct_query_param]);
  if (ownConstruct) requireUri(ownConstruct);
  const shapes = new Shapes(
    await readShapesGraph(config.shacl.flatMap((file) => resources.match(file, site.at('shacl').place))),
  );
  const classes = ownSelect && selectedClasses(ownSelect.example, keyVariable);
  const shaped: ShapedEntity = {
    shapes,
    root: chooseRoot(shapes, { name: config.shape, classes, place: site.at(config.shape ? 'shape' : 'shacl').place }),
    maxDepth: config.max_depth ?? (ownConstruct ? WRITTEN_DEPTH : GENERATED_DEPTH),
  };
  const generatedSelect = (): Template => {
    const text = defaultSelect(shaped, keyVariable);
    if (text) return generated('select', text);
    throw site
      .at('shape')
      .error('this shape has no target.', 'Add sh:targetClass to it, or give the entity a `select`.');
  };
  const validates = config.validate !== 'off';
  const selectTemplate = ownSelect ?? generatedSelect();
  const selection = await compileSelection(selectTemplate, keyVariable, { store, graphs, pageSize });
  const constructTemplate = ownConstruct ?? generated('construct', defaultConstruct(shaped, '<{{ uri }}>', validates));
  const construct = await compileConstruct(constructTemplate, { store, graphs, batch });
  const validation = validates
    ? { validate: await createValidator(shapes), rejects: config.validate === 'reject' }
    : undefined;

  let coverage: Coverage | undefined;
  const forFacets: FacetSurroundings = {
    ...around,
    entity: name,
    graphs,
    batch,
    template: (file: string, place: Place, syntax: Syntax) => loadTemplate(file, place, options(syntax, ['uri'])),
    store: (named, where) => around.store(named ?? config.store, where, graphs).store,
    coverage(named) {
      if ((named ?? config.store) !== config.store) return undefined;
      coverage ??= coverageOf(constructTemplate);
      return coverage;
    },
  };
  const facets: EntityParts['facets'] = [];
  for (const [i, facet] of config.facets.entries()) {
    facets.push({ facet: await compileFacet(facet, site.at('facets', i), forFacets), isOptional: facet.optional });
  }
  const queries: EntityQuery[] = [
    { ...readsOf(selectTemplate, keyVariable), name: selectTemplate.file, role: 'select', store },
    { ...readsOf(constructTemplate), name: constructTemplate.file, role: 'construct', store },
    ...facets.flatMap(({ facet: { query, name: file } }): EntityQuery[] =>
      query ? [{ ...readsOf(query.template), ...query, name: file, role: 'facet' }] : [],
    ),
  ];
  const tracer = await compileTracer(queries, { graphs, batch });
  const isByKey = !config.facets.some(readsOtherKeys);

  return {
    config,
    site,
    shaped,
    fingerprint: resources.fingerprint(),
    facets,
    finish: (model) =>
      new Entity({
        name,
        selection,
        facets,
        tracer,
        dependencies: { queries, graphs, entities: config.depends_on ?? [], isByKey },
        context: config.context ?? model.contexts.root,
        collector: rdfCollector({ construct, validation, shape: createShaper(model, shaped) }),
      }),
  };
}

/** Templates written for the Java original say `entityConfig.constructQueryParam`, and expect one `shacl` file. */
function withCamelCase(config: EntityConfig): Record<string, unknown> {
  const entries = Object.entries({ ...config, shacl: config.shacl.length === 1 ? config.shacl[0] : config.shacl });
  const camel = entries.map(([key, value]) => [key.replace(/_(.)/g, (_, letter) => letter.toUpperCase()), value]);
  return Object.fromEntries([...entries, ...camel]);
}
