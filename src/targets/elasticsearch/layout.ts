import { filedUnder, NO_LANGUAGE } from '../../documents/languages.js';
import type { FieldSchema, IndexSchema, LanguageMapSchema, ObjectSchema } from '../../documents/schema.js';
import { fieldsAt, hasWholeValues, isFacetPath, isShaped } from '../../documents/schema-fields.js';
import { distinct } from '../../util/collections.js';
import { CONTEXT } from '../seal.js';
import {
  countFields,
  dynamicOf,
  isClosed,
  isLegalKey,
  isObjectMapping,
  joinPath,
  languageMapping,
  type Mapping,
  propertyOf,
  SCALAR_MAPPINGS,
  STORED_ONLY,
} from './fields.js';
import { analyzerOf, COMMON_LANGUAGES, OTHER_LANGUAGES } from './languages.js';

/**
 * Fields are placed by rank, lowest first. Each is what a step adds to its parent's rank, so that the order is
 * breadth-first, with the less useful fields of a level after those of the next.
 */
const RANK = {
  rootField: 2,
  commonLanguage: 3,
  nestedField: 4,
  /** The keys of a nested object that say little, such as `@type` and `@language`. */
  annotation: 5,
  otherLanguage: 7,
};
/** An object's fields sink one rank for so many siblings, or a link that takes any resource would crowd out the rest. */
const FIELDS_PER_RANK = 16;
/** From this rank on, fields get only half of the room: more of them would slow the server and serve few queries. */
const DEEP = 10;
/** The fields kept free for each facet that the server maps when it sees a value. */
const RESERVED = { scalar: 2, json: 40 };

export interface Limits {
  /** Fields that may be added. */
  room: number;
  depth: number;
}

/** An object that has its place in the mapping. */
interface Parent {
  mapping: Mapping;
  user: Mapping | undefined;
  /** What the user's mapping says or inherits here. */
  dynamic: string;
  path: string;
  depth: number;
  rank: number;
  /** Whether it lies in an object of the user's with `type: nested`. */
  nested: boolean;
  /** A language map that `fields:` names. */
  isAskedFor?: boolean;
}

/** Chooses the fields of a schema that get a mapping beside the user's. Returns only what is to be added. */
export function layOut(schema: IndexSchema, user: Mapping, limits: Limits): { mapping: Mapping; datePaths: string[] } {
  const layout = new Layout(schema, limits);
  return { mapping: layout.run(user), datePaths: layout.datePaths };
}

class Layout {
  readonly datePaths: string[] = [];
  readonly #schema: IndexSchema;
  readonly #limits: Limits;
  readonly #queues: (() => void)[][] = [];
  #used = 0;
  #reserved = 0;

  constructor(schema: IndexSchema, limits: Limits) {
    this.#schema = schema;
    this.#limits = limits;
  }

  run(user: Mapping): Mapping {
    const mapping: Mapping = user.dynamic === undefined ? { dynamic: false } : {};
    const dynamic = dynamicOf(user, 'true');
    const { root } = this.#schema;
    this.#offerFields(root, { mapping, user, dynamic, path: '', depth: 0, rank: 0, nested: false });
    // Both arrays grow while they are read. Only a placed object adds to them, so a cyclic schema ends with the room.
    for (const queue of this.#queues) for (const place of queue ?? []) place();
    return mapping;
  }

  #offer(rank: number, place: () => void): void {
    this.#queues[rank] ??= [];
    this.#queues[rank].push(place);
  }

  #offerFields(object: ObjectSchema, parent: Parent): void {
    const fields = fieldsAt(object, this.#schema, parent.path, parent.depth);
    const hasShape = isShaped(fields);
    const stepTo = (name: string): number => {
      // An object that the user maps is one that matters.
      if (isFacetPath(joinPath(parent.path, name)) || propertyOf(parent.user, name)) return 0;
      if (this.#isDeclared(parent, name)) return 0;
      if (parent.depth === 0) return RANK.rootField;
      if (name === '@id' || (name === '@value' && !hasShape)) return 0;
      return name.startsWith('@') ? RANK.annotation : RANK.nestedField + Math.floor(fields.length / FIELDS_PER_RANK);
    };
    for (const [name, field] of fields) {
      if (parent.depth === 0 && name === CONTEXT) continue;
      const rank = parent.rank + stepTo(name);
      this.#offer(rank, () => this.#placeField(parent, name, field, rank));
    }
  }

  #offerLanguages(map: LanguageMapSchema, parent: Parent): void {
    const { languages } = this.#schema;
    const first = [...languages, ...map.languages.map((tag) => filedUnder(tag, languages)), NO_LANGUAGE];
    // Each further language would cost a field for every map, and under a closed mapping nobody asked for it.
    const isComplete = languages.length > 0 && (map.isLabel || isClosed(parent.dynamic));
    const tags = !isComplete ? [...first, ...COMMON_LANGUAGES, ...OTHER_LANGUAGES] : map.isLabel ? languages : first;
    const isWhole = hasWholeValues(this.#schema, map, parent.path);
    for (const tag of distinct(tags)) {
      const step = COMMON_LANGUAGES.includes(tag) ? RANK.commonLanguage : RANK.otherLanguage;
      const rank = parent.rank + (first.includes(tag) ? 0 : step);
      this.#offer(rank, () => this.#add(parent, tag, languageMapping(analyzerOf(tag), isWhole), rank));
    }
  }

  #placeField(parent: Parent, name: string, field: FieldSchema, rank: number): void {
    switch (field.type) {
      case 'object':
      case 'language_map':
        this.#placeObject(parent, name, field, rank);
        break;
      case 'scalar':
      case 'json':
        if (field.type === 'scalar' && this.#isDeclared(parent, name))
          this.#add(parent, name, SCALAR_MAPPINGS.text, rank);
        else if (!isClosed(parent.dynamic)) this.#reserve(parent, name, RESERVED[field.type]);
        break;
      case 'unindexed':
        this.#add(parent, name, STORED_ONLY, rank);
        break;
      case 'date': {
        // A stand-in takes a field too, and cannot be copied into a nested document.
        const isAdded = this.#add(parent, name, SCALAR_MAPPINGS.date, rank, 1);
        if (isAdded && !parent.nested) this.datePaths.push(joinPath(parent.path, name));
        break;
      }
      default:
        this.#add(parent, name, SCALAR_MAPPINGS[field.type], rank);
    }
  }

  #placeObject(parent: Parent, name: string, field: ObjectSchema | LanguageMapSchema, rank: number): void {
    const user = propertyOf(parent.user, name);
    const dynamic = dynamicOf(user, parent.dynamic);
    const isSettled = user?.dynamic !== undefined || (isClosed(dynamic) && !this.#isDeclared(parent, name));
    const mapping: Mapping = isSettled ? {} : { type: 'object', dynamic: false };
    if (user) {
      if (!isObjectMapping(user) || user.enabled === false) return;
      parent.mapping.properties = { ...parent.mapping.properties, [name]: mapping };
    } else if (parent.depth + 2 > this.#limits.depth || !this.#add(parent, name, mapping, rank)) return;

    const nested = parent.nested || user?.type === 'nested';
    const path = joinPath(parent.path, name);
    const inner = { ...parent, mapping, user, dynamic, path, depth: parent.depth + 1, rank, nested };
    inner.isAskedFor = field.type === 'language_map' && this.#isDeclared(parent, name);
    if (field.type === 'object') this.#offerFields(field, inner);
    else this.#offerLanguages(field, inner);
  }

  /** Lets the server map a field at its first value. Half of the room at most is kept free for such fields. */
  #reserve(parent: Parent, name: string, fields: number): void {
    if (!this.#isOurs(parent, name)) return;
    if (parent.user?.dynamic === undefined) parent.mapping.dynamic = true;
    this.#reserved = Math.min(this.#reserved + fields, this.#limits.room / 2);
  }

  #isOurs(parent: Parent, name: string): boolean {
    const isPlainName = !name.includes('.') && isLegalKey(name, parent.depth === 0);
    const isWelcome = !isClosed(parent.dynamic) || parent.isAskedFor || this.#isDeclared(parent, name);
    return isPlainName && Boolean(isWelcome) && !propertyOf(parent.user, name);
  }

  #isDeclared(parent: Parent, name: string): boolean {
    return this.#schema.declared.has(joinPath(parent.path, name));
  }

  #add(parent: Parent, name: string, mapping: Mapping, rank: number, extraCost = 0): boolean {
    const cost = 1 + countFields(mapping) + extraCost;
    const room = (this.#limits.room - this.#reserved) / (rank >= DEEP ? 2 : 1);
    if (!this.#isOurs(parent, name) || this.#used + cost > room) return false;
    this.#used += cost;
    parent.mapping.properties = { ...parent.mapping.properties, [name]: mapping };
    return true;
  }
}
