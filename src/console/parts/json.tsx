import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Json, JsonObject } from '../../index.js';
import { counted } from '../format.js';
import { Listing } from './layout.js';

/** A hub may have 100,000 links. */
const LINES_AT_ONCE = 1000;

interface Line {
  start: string;
  key?: string;
  /** A leaf's JSON, or a bracket. */
  text: string;
  leaf?: { path: string; value: Json };
  end: string;
}

function addLines(lines: Line[], value: Json, path: string, { start, key, end }: Omit<Line, 'text'>): Line[] {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  // A list of one plain value, which most are, takes one line.
  const leaf = Array.isArray(value) && value.length === 1 ? (value[0] as Json) : value;
  if (entries.length === 0 || typeof leaf !== 'object') {
    lines.push({ start, key, text: JSON.stringify(value), leaf: { path, value: leaf }, end });
    return lines;
  }
  const isList = Array.isArray(value);
  lines.push({ start, key, text: isList ? '[' : '{', end: '' });
  for (const [i, [name, inner]] of entries.entries()) {
    const frame = { start: `${start}  `, key: isList ? undefined : name, end: i < entries.length - 1 ? ',' : '' };
    addLines(lines, inner, isList ? path : path ? `${path}.${name}` : name, frame);
  }
  lines.push({ start, text: isList ? ']' : '}', end });
  return lines;
}

interface JsonProps {
  document: JsonObject;
  /** Marks the values that the other document lacks, by their dotted path. */
  marks?: { as: 'ins' | 'del'; has(path: string, value: Json): boolean };
}

/** A document without its context and our bookkeeping. */
export function DocumentListing({ document, marks }: JsonProps): JSX.Element {
  const [most, setMost] = useState(LINES_AT_ONCE);
  const { '@context': _, _orchestrator, ...fields } = document;
  const lines = addLines([], fields, '', { start: '', end: '' });
  const show = ({ start, key, text, leaf, end }: Line, i: number): ComponentChildren => {
    const Tag = leaf && marks?.has(leaf.path, leaf.value) ? marks.as : 'span';
    return (
      <Tag key={i} class="line" style={{ '--indent': `${start.length + 2}ch` }}>
        {start}
        {key !== undefined && <span class="json-key">{JSON.stringify(key)}: </span>}
        {leaf ? <span class={`json-${typeof leaf.value}`}>{text}</span> : text}
        {end}
      </Tag>
    );
  };
  return (
    <Listing>
      {lines.slice(0, most).map(show)}
      {lines.length > most && (
        <button type="button" class="link" onClick={() => setMost(most + LINES_AT_ONCE)}>
          Show more of the {counted(lines.length, 'line')}
        </button>
      )}
    </Listing>
  );
}
