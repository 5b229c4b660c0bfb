import type { LoadedConfig } from '../config/load.js';
import type { Site } from '../config/site.js';
import { compileFacet, type FacetSurroundings, facetKind, readsOtherKeys } from '../facets/compile.js';
import { gather, once } from '../faults.js';
import { Graph } from '../rdf/graph.js';
import { isIri } from '../rdf/iri.js';
import { defaultConstruct, wholeConstruct } from '../shapes/default-construct.js';
import { defaultSelect } from '../shapes/default-select.js';
import type { FieldModel } from '../shapes/model.js';
import { omittedTriples } from '../shapes/omitted.js';
import { createShaper } from '../shapes/shaper.js';
import { createValidator } from '../shapes/validation.js';
import { type Coverage, coverageOf } from '../sparql/local/coverage.js';
import { compileConstruct, type QueryOptions } from '../sparql/queries.js';
import { readsOf } from '../sparql/reads/reads.js';
import { compileSelection } from '../sparql/selection.js';
import type { Store } from '../sparql/store.js';
import type { Template } from '../templates/template.js';
import { Entity, type EntityParts } from './entity.js';
import type { EntityFiles } from './entity-files.js';
import type { EntityQuery } from './entity-query.js';
import { Labeller } from './lookups.js';
import { rdfCollector } from './rdf-collector.js';
import { compileTracer } from './tracer.js';

/** The servers and functions that entities draw on. */
export interface Surroundings extends Pick<FacetSurroundings, 'search' | 'functions'> {
  loaded: LoadedConfig;
  /** A named store, or the default one. `site` is where it is asked for. */
  store(name: string | undefined, site: Site, graphs?: string[]): { store: Store; pageSize: number };
}

/** What an entity shares with the others of its index. */
export interface Shared {
  languages: string[];
  model(): Promise<FieldModel>;
}

/** Compiles one entity in parts, so that a fault in one hides none in another. */
export class EntityCompiler {
  constructor(
    readonly files: EntityFiles,
    private readonly shared: Shared,
    private readonly around: Surroundings,
  ) {}

  readonly selectTemplate = once(async (): Promise<Template> => {
    const { files } = this;
    const own = await files.ownSelect();
    const text = own ? undefined : defaultSelect(await files.shaped(), files.config.select_query_param);
    const template = text ? files.generated('select', text) : own;
    if (template) return template;
    const remedy = 'Add sh:targetClass to it, or give the entity a `select`.';
    throw files.site.at('shape').error('this shape has no target.', remedy);
  });

  readonly constructTemplate = once(async (): Promise<Template> => {
    const { files } = this;
    const own = await files.ownConstruct();
    if (own) return own;
    const [shaped, { root }] = await gather([files.shaped, this.shared.model]);
    return files.generated('construct', defaultConstruct(shaped, root, '<{{ uri }}>', files.config.validate !== 'off'));
  });

  readonly facets = once(async (): Promise<EntityParts['facets']> => {
    const { files, around } = this;
    const { config, site } = files;
    if (config.facets.length === 0) site.at('facets').requireSound();
    // Its fault is reported with the CONSTRUCT.
    const construct = await this.constructTemplate().catch(() => undefined);
    let coverage: Coverage | undefined;
    const forFacets: FacetSurroundings = {
      ...around,
      entity: config.name,
      graphs: config.graphs,
      batch: this.batch,
      languages: this.shared.languages,
      template: (file, place, syntax) => files.template(file, place, syntax),
      store: (named, where) => this.options(named, where).store,
      coverage(named) {
        if (!construct || (named ?? config.store) !== config.store) return undefined;
        coverage ??= coverageOf(construct);
        return coverage;
      },
    };
    return gather(
      config.facets.map((facet, i) => async () => {
        site.at('facets', i).requireSound();
        if (facetKind(facet) === 'Elasticsearch') around.loaded.site.at('elasticsearch').requireSound();
        return { facet: await compileFacet(facet, site.at('facets', i), forFacets), isOptional: facet.optional };
      }),
    );
  });

  readonly entity = once(async (): Promise<Entity> => {
    const { files, shared } = this;
    const { name, graphs, validate, select_query_param: key, depends_on: entities = [] } = files.config;
    const own = once(() => this.options(undefined, files.site.at('store')));
    const [options, selection, construct, shaped, model, validator, labellers, facets] = await gather([
      own,
      async () => compileSelection(await this.selectTemplate(), key, await own()),
      async () => compileConstruct(await this.constructTemplate(), await own()),
      files.shaped,
      shared.model,
      async () => (validate === 'off' ? undefined : createValidator(await files.shapes())),
      () => this.labellers(),
      this.facets,
    ]);
    const { store } = options;
    const [selectTemplate, constructTemplate] = [await this.selectTemplate(), await this.constructTemplate()];
    const queries: EntityQuery[] = [
      { ...readsOf(selectTemplate, key), name: selectTemplate.file, role: 'select', store },
      { ...readsOf(constructTemplate), name: constructTemplate.file, role: 'construct', store },
      ...facets.flatMap(({ facet: { query, name: file } }): EntityQuery[] =>
        query ? [{ ...readsOf(query.template), ...query, name: file, role: 'facet' }] : [],
      ),
    ];
    const validation = validator && { validate: validator, rejects: validate === 'reject' };
    const shape = createShaper(model, shaped);
    return new Entity({
      name,
      selection,
      facets,
      tracer: await compileTracer(queries, options),
      dependencies: {
        queries: [...queries, ...labellers.map(({ query }) => query)],
        graphs,
        entities,
        isByKey: !files.config.facets.some(readsOtherKeys),
      },
      context: files.config.context ?? model.contexts.root,
      collector: rdfCollector({ construct, validation, labellers, shape }),
      async omitted(uri) {
        const whole = files.config.construct
          ? undefined
          : files.generated('construct', wholeConstruct(shaped, model.root, '<{{ uri }}>'));
        const [all] = whole ? await (await compileConstruct(whole, options)).run([uri]) : [];
        // A node with very many triples may be too much for the store.
        const [triples] = Array.isArray(all) ? [all] : await construct.run([uri]);
        const graph = new Graph(Array.isArray(triples) ? triples : []);
        return omittedTriples(model, name, graph, shape(uri, graph));
      },
    });
  });

  private async labellers(): Promise<Labeller[]> {
    const { lookups, languages } = await this.shared.model();
    return gather(
      lookups.map((one) => () => Labeller.compile(one, languages, this.options(one.store, one.site.at('store')))),
    );
  }

  private get batch(): boolean {
    return this.files.config.batch ?? this.around.loaded.config.indexing.orchestrator.batch;
  }

  /** For a query to a named store, or to that of the entity. */
  private options(named: string | undefined, user: Site): QueryOptions & { pageSize: number } {
    const { config, site } = this.files;
    const { graphs } = config;
    if (named === undefined) site.at('store').requireSound();
    const illegal = graphs?.find((graph) => !isIri(graph));
    if (illegal)
      throw site
        .at('graphs')
        .error(`"${illegal}" is not an IRI.`, 'Write the full IRI of each graph, without < and >.');
    const found = this.around.store(named ?? config.store, named === undefined ? site.at('store') : user, graphs);
    return { ...found, graphs, batch: this.batch };
  }
}
