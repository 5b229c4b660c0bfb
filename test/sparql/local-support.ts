import { Timings } from '../../src/documents/timings.js';
import { sparqlFacet } from '../../src/facets/sparql.js';
import { Entity } from '../../src/pipeline/entity.js';
import { rdfCollector } from '../../src/pipeline/rdf-collector.js';
import { coverageOf } from '../../src/sparql/local/coverage.js';
import { compileConstruct } from '../../src/sparql/queries.js';
import type { Store } from '../../src/sparql/store.js';
import { query } from './support.js';

/** An entity with one CONSTRUCT, to which facets are put one at a time. */
export async function entityWith(store: Store, constructText: string) {
  const template = query(constructText);
  const coverage = coverageOf(template);
  const construct = await compileConstruct(template, { store, batch: true });
  const shape = (uri: string): any => ({ node: { '@id': uri }, warnings: [], leftOut: [], visited: [], links: [] });
  const collector = rdfCollector({ construct, shape });

  return async (text: string, batch: boolean) => {
    const asked: string[] = [];
    const watched: Store = {
      select(sent, hints) {
        asked.push(sent);
        return store.select(sent, hints);
      },
      construct: (sent) => store.construct(sent),
      rowCap: store.rowCap,
    };
    const facet = await sparqlFacet(query(text), { store: watched, batch, coverage });
    const facets = [{ facet, isOptional: false }];
    const entity = new Entity({ name: 'thing', selection: undefined, collector, context: null, facets });
    return {
      form: facet.batching.form,
      /** The facets of each URI, and the URIs for which the store was asked. */
      async build(uris: string[]) {
        const built = await entity.build(uris, new Timings());
        return {
          values: built.map((one) => ('draft' in one ? one.draft.body.facets : one.error.message)),
          asked: uris.filter((uri) => asked.some((sent) => sent.includes(`<${uri}>`))),
        };
      },
    };
  };
}
