import type { JsonObject } from '../util/json.js';

// Apart from its use, so that the public types import none of a dependency's.

/** Gives, or promises, anything that JSON can hold. `undefined` and `null` give no key. */
export type FacetFunction = (uri: string, context: { entity: string; document: JsonObject }) => unknown;
