import type { Warning } from '../../documents/document.js';
import { isObject, type Json, type JsonObject } from '../../util/json.js';
import { readableDate } from '../dates.js';
import { CONTEXT, type Fitted, type Path, type Unindexed } from '../seal.js';
import { collectStrings } from '../text.js';
import { respelledWords } from './analysis.js';
import { isLegalKey, joinPath } from './fields.js';
import type { ObjectSlot, Scalar, Slot, ValueSlot } from './slots.js';

/** Nobody searches for a language tag or a datatype, and every value object would repeat them. */
const NOT_TEXT = new Set(['@language', '@type']);
/** The most fields that one document may have the server add under one key, as the limit is shared by all. */
const MAX_NEW_FIELDS = 100;
const MOVED = Symbol('moved');

/** What the server has said against a document. */
export interface Objections {
  /** Fields that it could not parse. */
  blamed: string[];
  /** Whether it will not add fields for this document, as when the mapping has reached its limit. */
  addsNoFields: boolean;
}

export interface Fit extends Fitted {
  /** Unmapped paths that hold scalars of several kinds. The server cannot choose a type for them. */
  mixed: string[];
}

/** Takes out of a body what would make the server reject it. Copies only what changes. */
export function fit(body: JsonObject, root: ObjectSlot, objections?: Objections): Fit {
  return new Fitting(objections).run(body, root);
}

/** A value that has no mapping yet, and that the server will map. */
interface NewField {
  kind: 'new';
  path: string;
  levelsLeft: number;
  /** The key of the mapped object under which it stands. */
  top: { path: string; fields: number };
}

class Fitting {
  readonly #objections: Objections | undefined;
  readonly #path: Path = [];
  readonly #text = new Set<string>();
  readonly #unindexed: Unindexed[] = [];
  readonly #warned = new Set<string>();
  readonly #kinds = new Map<string, string>();
  readonly #mixed = new Set<string>();
  #nestedObjects = 0;
  #dates: Record<string, string[]> | undefined;

  constructor(objections: Objections | undefined) {
    this.#objections = objections;
  }

  run(body: JsonObject, root: ObjectSlot): Fit {
    const fitted = this.#object(body, root, root.gathers);
    for (const text of [...this.#text]) for (const word of respelledWords(text)) this.#text.add(word);
    return {
      body: fitted,
      text: [...this.#text],
      dates: this.#dates,
      unindexed: this.#unindexed,
      warnings: Array.from(this.#warned, warningFor),
      mixed: [...this.#mixed],
    };
  }

  #object(object: JsonObject, slot: ObjectSlot | NewField, gathers: boolean): JsonObject {
    let changes: Map<string, Json | typeof MOVED> | undefined;
    let position = 0;
    for (const key in object) {
      const value = object[key];
      if (value === undefined) continue;
      this.#path.push(key);
      const fitted = slot.kind === 'new' ? this.#newMember(key, value, slot, gathers) : this.#member(key, value, slot);
      if (fitted === MOVED) this.#move(value, position, gathers);
      this.#path.pop();
      position++;
      if (fitted === value) continue;
      changes ??= new Map();
      changes.set(key, fitted);
    }
    if (!changes) return object;
    const members = Object.entries(object).map(([key, value]) => [key, changes.get(key) ?? value]);
    return Object.fromEntries(members.filter(([, value]) => value !== MOVED));
  }

  #member(key: string, value: Json, parent: ObjectSlot): Json | typeof MOVED {
    const slot = parent.fields.get(key);
    if (slot) return slot.kind === 'stored' ? value : this.#value(value, slot, parent.gathers);
    if (parent.others === 'reject' || !this.#isUsable(key, parent.path === '')) {
      return this.#refuse(`${parent.path ? `${parent.path}.` : ''}*`);
    }
    if (parent.others === 'ignore') {
      if (parent.gathers && !NOT_TEXT.has(key) && key !== CONTEXT) collectStrings(value, this.#text, NOT_TEXT);
      return value;
    }
    const path = joinPath(parent.path, key);
    // Below a facet, keys may be data, and a warning is to name only fields.
    const top = { path: path.split('.', 2).join('.'), fields: 0 };
    if (this.#objections?.addsNoFields) return this.#refuse(top.path);
    return this.#value(value, { kind: 'new', path, levelsLeft: parent.levelsLeft, top }, parent.gathers);
  }

  #newMember(key: string, value: Json, parent: NewField, gathers: boolean): Json | typeof MOVED {
    const path = `${parent.path}.${key}`;
    const isSurplus = !this.#kinds.has(path) && ++parent.top.fields > MAX_NEW_FIELDS;
    if (isSurplus || !this.#isUsable(key, false)) return this.#refuse(parent.top.path);
    return this.#value(value, { ...parent, path, levelsLeft: parent.levelsLeft - 1 }, gathers);
  }

  /** A dotted key is a path to the server, which is harmless until it clashes with another. */
  #isUsable(key: string, atRoot: boolean): boolean {
    return isLegalKey(key, atRoot) && !(this.#objections && key.includes('.'));
  }

  #value(value: Json, slot: Exclude<Slot, { kind: 'stored' }> | NewField, gathers: boolean): Json | typeof MOVED {
    if (value === null) return value;
    if (slot.kind === 'value' && slot.structured) {
      if (this.#isBlamed(slot) || (slot.refusesText && typeof value === 'string')) return this.#refuse(slot.path);
      return slot.refusesText && Array.isArray(value) ? this.#array(value, slot, gathers) : value;
    }
    const isWords = slot.kind === 'new' || (slot.kind === 'value' && slot.isWords);
    if (isWords && typeof value === 'string') for (const word of respelledWords(value)) this.#text.add(word);
    if (Array.isArray(value)) return this.#array(value, slot, gathers);
    if (slot.kind === 'new') return this.#newValue(value, slot, gathers);
    if (slot.kind === 'object' && isObject(value)) {
      const isSurplus = slot.nestedLimit !== undefined && ++this.#nestedObjects > slot.nestedLimit;
      return isSurplus ? this.#refuse(slot.path) : this.#object(value, slot, slot.gathers);
    }
    if (slot.kind === 'value' && !isObject(value)) return this.#scalar(value, slot, gathers);
    return this.#refuse(slot.path);
  }

  #array(items: Json[], slot: ObjectSlot | ValueSlot | NewField, gathers: boolean): Json[] {
    let kept: Json[] | undefined;
    for (let position = 0; position < items.length; position++) {
      const item = items[position] ?? null;
      this.#path.push(position);
      const fitted = this.#value(item, slot, gathers);
      if (fitted === MOVED) this.#move(item, position, gathers);
      this.#path.pop();
      if (fitted !== item) kept ??= items.slice(0, position);
      if (fitted !== MOVED) kept?.push(fitted);
    }
    return kept ?? items;
  }

  #newValue(value: Scalar | JsonObject, field: NewField, gathers: boolean): Json | typeof MOVED {
    const kind = typeof value;
    const first = this.#kinds.get(field.path) ?? kind;
    this.#kinds.set(field.path, first);
    if (first !== kind) {
      // Which of an object and a scalar has to go depends on the live mapping, so that waits for an objection.
      if (first !== 'object' && kind !== 'object') this.#mixed.add(field.path);
      else if (this.#objections) return this.#refuse(field.top.path);
    }
    if (!isObject(value)) return this.#isBlamed(field) ? this.#refuse(field.top.path) : value;
    return field.levelsLeft > 0 ? this.#object(value, field, gathers) : this.#refuse(field.top.path);
  }

  #scalar(value: Scalar, slot: ValueSlot, gathers: boolean): Json | typeof MOVED {
    if (!slot.takes) return this.#isBlamed(slot) ? this.#refuse(slot.path) : value;
    if (slot.takes(value)) {
      if (slot.standIn) this.#addStandIn(slot.standIn, String(value));
      return value;
    }
    if (!slot.lenient || this.#isBlamed(slot)) return this.#refuse(slot.path);
    this.#warned.add(slot.path);
    if (gathers && !slot.copied) collectStrings(value, this.#text);
    return value;
  }

  #addStandIn(name: string, date: string): void {
    const readable = readableDate(date);
    if (readable === undefined || readable === date) return;
    this.#dates = { ...this.#dates, [name]: [...(this.#dates?.[name] ?? []), readable] };
  }

  #isBlamed({ path }: ValueSlot | NewField): boolean {
    return this.#objections?.blamed.some((field) => field === path || field.startsWith(`${path}.`)) ?? false;
  }

  #refuse(field: string): typeof MOVED {
    this.#warned.add(field);
    return MOVED;
  }

  #move(value: Json, position: number, gathers: boolean): void {
    this.#unindexed.push({ path: [...this.#path], position, value });
    if (gathers) collectStrings(value, this.#text, NOT_TEXT);
  }
}

function warningFor(field: string): Warning {
  return {
    code: 'value_unindexed',
    message: `${field} has a value that its mapping cannot take. It is stored, but not indexed there.`,
  };
}
