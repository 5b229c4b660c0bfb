import type { Following } from '../api.js';
import type { EntityQuery } from '../pipeline/entity-query.js';
import { distinct } from '../util/collections.js';
import { isBlindToUris } from './concerns.js';

/** Says how the changes to one query's data are followed. */
export function followingOf(query: EntityQuery): Following {
  const { name, edges, opaque } = query;
  const loose = edges.filter(({ near }) => near === undefined);
  const blind = edges.filter((edge) => isBlindToUris(edge, query));
  if (opaque) return { name, isNarrow: false, reason: `any change, because ${opaque}` };
  if (blind.length === 0) return { name, isNarrow: true };
  const predicates = (some: typeof edges): string =>
    some.some(({ predicate }) => !predicate)
      ? 'any predicate'
      : distinct(some.map(({ predicate }) => `<${predicate}>`)).join(', ');
  const forUris = blind.some(({ subject }) => !subject) ? ', or any change given as `uris`' : '';
  const reason =
    loose.length > 0
      ? `a change to ${predicates(loose)}${forUris}, because no link ties that pattern to the URI`
      : `a change given as \`uris\`, because the loss of ${predicates(blind)} from another resource may select a URI`;
  return { name, isNarrow: false, reason };
}
