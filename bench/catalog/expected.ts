import { Parser } from 'n3';

export const datasetUri = (i: number) => `https://data.example.org/dataset/${i}`;

/** A prime, so that successive edits are spread over the catalog. */
const STRIDE = 7919;

export const spreadDataset = (edit: number, count: number) => datasetUri((edit * STRIDE) % count);

/** The ten facets and the nested nodes of each dataset, worked out from the generated files alone. */
export function expectedDocuments(ntriples: string, viewsBulk: string, count: number) {
  const bySubject = new Map();
  for (const quad of new Parser().parse(ntriples))
    bySubject.get(quad.subject.id)?.push(quad) ?? bySubject.set(quad.subject.id, [quad]);
  const terms = (subject, name) =>
    bySubject
      .get(subject)
      .filter(({ predicate }) => predicate.id.split(/[#/]/).at(-1) === name)
      .map(({ object }) => object);
  const sorted = (list) => [...new Set(list.map(({ value }) => value))].sort();
  const via = (subject, link, name) => terms(subject, link).flatMap(({ id }) => terms(id, name));
  const lines = viewsBulk
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const counters = new Map<string, any>(
    lines.flatMap((line, i) => (i % 2 === 0 ? [[line.index._id, lines[i + 1]]] : [])),
  );

  return Array.from({ length: count }, (_, i) => {
    const uri = datasetUri(i);
    const inLanguages = (name) =>
      Object.fromEntries(
        terms(uri, name)
          .filter(({ language }) => ['en', 'fr'].includes(language))
          .map(({ language, value }) => [language, value]),
      );
    const facets = {
      types: sorted(terms(uri, 'type')),
      rootUri: uri,
      config: 'dataset',
      created: terms(uri, 'created')[0].value,
      modified: sorted(terms(uri, 'modified')).at(-1),
      texts: sorted([
        ...terms(uri, 'keyword'),
        ...via(uri, 'theme', 'prefLabel'),
        ...via(uri, 'distribution', 'title'),
      ]),
      title: inLanguages('title'),
      description: inLanguages('description'),
      views: counters.get(uri)?.views,
      popularity: counters.get(uri)?.popularity ?? 0,
    };
    const nested = [
      via(uri, 'contactPoint', 'fn')[0].value,
      via(uri, 'publisher', 'name')[0].value,
      via(uri, 'distribution', 'byteSize').map(({ value }) => Number(value)),
    ];
    return { uri, facets, nested };
  });
}

/** The parts of a document that `expectedDocuments` predicts. */
export function checkedParts({ '@id': uri, facets, contactPoint, publisher, distribution = [] }: any) {
  return { uri, facets, nested: [contactPoint?.fn, publisher?.name, distribution.map(({ byteSize }) => byteSize)] };
}
