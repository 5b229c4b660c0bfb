import { messageOf } from '../../errors.js';
import { invalidIri, isIri } from '../../rdf/iri.js';
import { isObject } from '../../util/json.js';
import { faultOffset } from '../../util/parse-json.js';
import { excerpt, positionAt } from '../../util/text.js';
import { type Change, MAX_CHANGE_BYTES, malformed } from '../change.js';
import { readDeltas } from './deltas.js';
import { parsePatch } from './patch.js';

const REMEDY = 'Send {"uris": […]}, {"graphs": […]}, a list of mu deltas, or RDF Patch.';
const UTF_8 = new TextDecoder('utf-8', { fatal: true });
const NONE: Change = { uris: [], graphs: [], quads: [] };

/** Reads a change in any format, as a value, text or bytes. Throws `change_invalid`. */
export function readChange(input: unknown): Change {
  if (input instanceof Uint8Array) return readChange(decode(input));
  if (typeof input !== 'string') return readValue(input);
  const first = /\S/.exec(input)?.[0];
  if (first === undefined) throw malformed('line 1', 'the text is empty', REMEDY);
  if (first !== '{' && first !== '[') return { ...NONE, quads: parsePatch(input) };
  let value: unknown;
  try {
    value = JSON.parse(input);
  } catch (error) {
    const cause = `this is not valid JSON (${excerpt(messageOf(error), 120)})`;
    throw malformed(positionAt(input, faultOffset(input)), cause, REMEDY);
  }
  return readValue(value);
}

function decode(bytes: Uint8Array): string {
  if (bytes.length > MAX_CHANGE_BYTES)
    throw malformed(`byte ${MAX_CHANGE_BYTES}`, 'the message is too large', 'Split it into smaller messages.');
  try {
    return UTF_8.decode(bytes);
  } catch {
    throw malformed('the top', 'this is not UTF-8', 'Send the text as UTF-8.');
  }
}

function readValue(value: unknown): Change {
  if (Array.isArray(value)) return { ...NONE, quads: readDeltas(value) };
  if (!isObject(value) || Object.keys(value).length === 0)
    throw malformed('the top', 'expected `uris`, `graphs` or a list', REMEDY);
  const stray = Object.keys(value).find((key) => key !== 'uris' && key !== 'graphs');
  if (stray !== undefined) throw malformed(excerpt(stray, 40), 'this key is unknown', REMEDY);
  return { uris: readIris(value.uris, 'uris'), graphs: readIris(value.graphs, 'graphs'), quads: [] };
}

function readIris(list: unknown, name: string): string[] {
  if (list === undefined) return [];
  if (!Array.isArray(list)) throw malformed(name, 'expected a list of IRIs', REMEDY);
  const wrong = list.findIndex((item) => typeof item !== 'string' || !isIri(item));
  if (wrong < 0) return list;
  const { message, remedy } = invalidIri(typeof list[wrong] === 'string' ? list[wrong] : typeof list[wrong]);
  throw malformed(`${name}[${wrong}]`, message.slice(0, -1), remedy);
}
