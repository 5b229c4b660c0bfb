import type { FacetConfig } from '../config/schema.js';
import type { Site } from '../config/site.js';
import type { SearchServer } from '../elasticsearch/client.js';
import type { Place } from '../errors.js';
import type { Coverage } from '../sparql/local/coverage.js';
import type { Store } from '../sparql/store.js';
import type { Syntax } from '../templates/escape.js';
import type { Template } from '../templates/template.js';
import { suggest } from '../util/text.js';
import type { Facet } from './facet.js';
import { functionFacet } from './function.js';
import type { FacetFunction } from './signature.js';
import { sparqlFacet } from './sparql.js';
import { templateFacet } from './template.js';

/** What the facets of one entity draw on. */
export interface FacetSurroundings {
  entity: string;
  graphs?: string[];
  batch: boolean;
  /** The `languages:` of its index. */
  languages: string[];
  template(name: string, place: Place, syntax: Syntax): Template;
  /** A named store, or that of the entity. */
  store(name: string | undefined, site: Site): Store;
  /** What the entity's CONSTRUCT fetches from a named store, or from that of the entity. */
  coverage?(store: string | undefined): Coverage | undefined;
  search?: { server: SearchServer; pathPrefix: string };
  functions: Readonly<Record<string, FacetFunction>>;
}

const OPTIONS = {
  SPARQL: ['body', 'store', 'array', 'by_language', 'batch'],
  Elasticsearch: ['body', 'path', 'method', 'accept', 'content_type', 'batch'],
  template: ['body', 'json'],
  function: ['function', 'timeout'],
};

export function facetKind({ path, body }: FacetConfig): keyof typeof OPTIONS {
  if (body !== undefined && /\.sparql(\.[^/]*)?$/i.test(body)) return 'SPARQL';
  if (path !== undefined) return 'Elasticsearch';
  return body === undefined ? 'function' : 'template';
}

/** Whether a facet may read a document other than that with its own key. */
export function readsOtherKeys(config: FacetConfig): boolean {
  const kind = facetKind(config);
  return (
    kind === 'function' || (kind === 'Elasticsearch' && !/\/_(doc|source)\/<DOCUMENT_ID>(\?|$)/.test(config.path ?? ''))
  );
}

export async function compileFacet(config: FacetConfig, site: Site, around: FacetSurroundings): Promise<Facet> {
  const kind = facetKind(config);
  const stray = Object.keys(config).find((key) => ![...OPTIONS[kind], 'name', 'optional'].includes(key));
  if (stray) {
    const remedy =
      'Remove it. A facet with `.sparql.` in its `body` is a SPARQL facet; one with a `path` asks Elasticsearch.';
    throw site.at(stray).error(`this is not an option of ${kind} facets.`, remedy);
  }
  const batch = config.batch ?? around.batch;
  const body = (syntax: Syntax): Template => around.template(config.body ?? '', site.at('body').place, syntax);
  if (kind === 'SPARQL') {
    const store = around.store(config.store, site.at('store'));
    const coverage = around.coverage?.(config.store);
    const byLanguage = config.by_language ? around.languages : undefined;
    return sparqlFacet(body('sparql'), {
      store,
      graphs: around.graphs,
      batch,
      array: config.array,
      byLanguage,
      coverage,
    });
  }

  const { name } = config;
  if (name === undefined) throw site.error(`${kind} facets need a name.`, 'Add `name:`, its key under `facets`.');
  if (name.split('.').some((part) => !part.trim() || part === '__proto__')) {
    throw site
      .at('name')
      .error('this cannot be the name of a field.', 'Use words, with single dots between them to nest.');
  }
  if (kind === 'template') return templateFacet(name, body(config.json ? 'json' : 'text'), config.json ?? false);
  if (kind === 'function') {
    const wanted = config.function ?? name;
    const compute = Object.hasOwn(around.functions, wanted) && around.functions[wanted];
    if (compute) return functionFacet(name, around.entity, compute, config.timeout);
    const known = suggest(wanted, Object.keys(around.functions), 'functions given to the library');
    throw site.error(
      `there is no facet function "${wanted}".`,
      `Add a \`body\` or \`path\`, or pass the function in \`facets\`. ${known}`,
    );
  }

  if (!around.search) {
    throw site.at('path').error('this facet asks Elasticsearch, but none is configured.', 'Add `elasticsearch.url`.');
  }
  for (const option of ['accept', 'content_type'] as const) {
    if (/json|\/\*/i.test(config[option] ?? 'json')) continue;
    throw site.at(option).error('only JSON is supported.', 'Write application/json, or remove the option.');
  }
  const path = `/${[around.search.pathPrefix, config.path].join('/').replace(/^\/+/, '')}`.replace(
    /(?<!\?.*)\/{2,}/g,
    '/',
  );
  if (/\{\{|\$\{|<(?!DOCUMENT_ID>)\w+>/.test(path)) {
    throw site.at('path').error('a path is not a template.', 'Write <DOCUMENT_ID> where the id belongs.');
  }
  const method = config.method ?? (config.body ? 'POST' : 'GET');
  if (method === 'POST' && /\/_(doc|create|update|bulk|\w+_by_query)(\/|\?|$)/.test(path)) {
    throw site.at('path').error('a POST to this path would change documents.', 'Read a document with `method: GET`.');
  }
  const { elasticsearchFacet } = await import('./elasticsearch.js');
  return elasticsearchFacet({
    name,
    method,
    path,
    body: config.body ? body('json') : undefined,
    batch,
    server: around.search.server,
  });
}
