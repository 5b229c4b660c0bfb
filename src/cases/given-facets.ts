import type { Config, EntityConfig, FacetConfig } from '../config/schema.js';
import { facetKind } from '../facets/compile.js';
import type { FacetFunction } from '../facets/signature.js';
import type { WrittenObject } from './values.js';

export function isGivenByCase(facet: FacetConfig): boolean {
  return ['Elasticsearch', 'function'].includes(facetKind(facet));
}

/** Lets the present case give the values of the facets that need a search server or a program. */
export class GivenFacets {
  /** The configuration and the functions to compile in the place of the real ones. */
  readonly config: Config;
  readonly functions: Record<string, FacetFunction>;
  /** The facets that were asked for in the present case, and had no value. */
  readonly leftOut = new Set<string>();
  private values: WrittenObject = {};

  constructor(
    config: Config,
    private readonly real: Record<string, FacetFunction>,
  ) {
    // Those that no facet uses stay, for the compiler to refuse.
    this.functions = { ...real };
    const { orchestrator } = config.indexing;
    const list = orchestrator.list.map((entity) => this.withStandIns(entity));
    this.config = { ...config, indexing: { ...config.indexing, orchestrator: { ...orchestrator, list } } };
  }

  use(values: WrittenObject): void {
    this.values = values;
    this.leftOut.clear();
  }

  /** An Elasticsearch facet stays, so that its request is checked and its field mapped as ever. It finds nothing. */
  private withStandIns(entity: EntityConfig): EntityConfig {
    const added: FacetConfig[] = [];
    const facets = entity.facets.map((facet, i) => {
      const { name } = facet;
      if (!isGivenByCase(facet) || name === undefined) return facet;
      const key = `facet ${i} of ${entity.name}`;
      if (facetKind(facet) === 'Elasticsearch') {
        this.functions[key] = this.standIn(name);
        added.push({ name, function: key, optional: false });
        return facet;
      }
      const wanted = facet.function ?? name;
      delete this.functions[wanted];
      this.functions[key] = this.standIn(name, Object.hasOwn(this.real, wanted) ? this.real[wanted] : undefined);
      return { ...facet, function: key };
    });
    return { ...entity, facets: [...facets, ...added] };
  }

  private standIn(name: string, real?: FacetFunction): FacetFunction {
    return (uri, context) => {
      if (Object.hasOwn(this.values, name)) return this.values[name];
      if (!real) this.leftOut.add(name);
      return real?.(uri, context);
    };
  }
}
