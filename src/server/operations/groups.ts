import type { Group } from '../operation.js';
import { changes } from './changes.js';
import { docsOf } from './docs.js';
import { indexing } from './indexing.js';
import { runs } from './runs.js';
import { search } from './search.js';
import { status } from './status.js';

/** Every route of the API. */
export const GROUPS: Group[] = [
  search,
  indexing,
  runs,
  changes,
  { ...status, operations: [...status.operations, ...docsOf(() => GROUPS)] },
];
