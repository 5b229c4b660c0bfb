import { Parser, Writer } from 'n3';
import type { Dice } from '../sparql/generator.js';
import { EX, PREFIXES } from '../sparql/support.js';

/** Data as lines of N-Quads, whose blank node labels hold throughout. */
export type Data = Set<string>;
export interface Edit {
  removed: string[];
  added: string[];
}

export const FORMATS = ['patch', 'deltas', 'uris', 'graphs'] as const;
export const DEFAULT_GRAPH = 'urn:x:default';

const parse = (text: string) => new Parser({ blankNodePrefix: '' }).parse(text);

export function linesOf(trig: string): string[] {
  const writer = new Writer({ format: 'N-Quads' });
  return parse(PREFIXES + trig).map((q) => writer.quadToString(q.subject, q.predicate, q.object, q.graph).trim());
}

/** Removes some lines and adds some of `pool`, in place. */
export function edit(d: Dice, data: Data, pool: string[]): Edit {
  const removed = [...new Set(d.times(0, 2, () => d.pick(...data)))].filter(Boolean);
  const added = [...new Set(d.times(removed.length > 0 ? 0 : 1, 2, () => d.pick(...pool)))];
  for (const line of removed) data.delete(line);
  for (const line of added) data.add(line);
  return { removed, added };
}

function toJson(term) {
  if (term.termType !== 'Literal') return { type: term.termType === 'BlankNode' ? 'bnode' : 'uri', value: term.value };
  const tag = term.language ? { 'xml:lang': term.language } : { datatype: term.datatype.value };
  return { type: 'literal', value: term.value, ...tag };
}

/** The subjects, and for a blank one the IRIs that are linked to it, directly or through other blank nodes. */
function subjectsOf(changed: string[], data: Data): string[] {
  const quads = parse([...data, ...changed].join('\n'));
  const found = new Set(parse(changed.join('\n')).map(({ subject }) => subject.id));
  for (const id of found) {
    for (const { subject, object, predicate, graph } of id.startsWith('_:') ? quads : []) {
      if (subject.id === id || object.id === id)
        for (const term of [subject, object, predicate, graph]) found.add(term.id);
    }
  }
  return [...found].filter((id) => id.startsWith(EX));
}

/** An edit as a sender would report it. `data` is the state after it. */
export function report(format: (typeof FORMATS)[number], { removed, added }: Edit, data: Data) {
  const all = [...removed, ...added];
  if (format === 'uris') return { uris: subjectsOf(all, data) };
  if (format === 'graphs') return { graphs: parse(all.join('\n')).map(({ graph }) => graph.value || DEFAULT_GRAPH) };
  if (format === 'patch')
    return ['TX .', ...removed.map((line) => `D ${line}`), ...added.map((line) => `A ${line}`), 'TC .'].join('\n');
  const triples = (lines: string[]) =>
    parse(lines.join('\n')).map(({ subject, predicate, object, graph }) => ({
      subject: toJson(subject),
      predicate: toJson(predicate),
      object: toJson(object),
      ...(graph.value && { graph: toJson(graph) }),
    }));
  return [{ deletes: triples(removed), inserts: triples(added) }];
}
