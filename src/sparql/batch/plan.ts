import { type Ast, canBeSubquery, variablesIn } from '../syntax.js';
import { type Form, mentionsUri, RESERVED } from './form.js';
import { Unprovable } from './keyed.js';
import { unionForm } from './union-form.js';
import { valuesForm } from './values-form.js';

export interface Plan {
  /** The forms that are right for a query, fastest first. With none, each URI gets its own request. */
  forms: Form[];
  /** Why a faster form is missing. */
  reason?: string;
}

/** Plans a SELECT that was rendered for the placeholder. */
export function planSelect(query: Ast.QuerySelect): Plan {
  if (mentionsUri([query.datasets, query.context])) return { forms: [], reason: 'the URI stands in FROM or BASE' };
  if (variablesIn(query).some((name) => name.startsWith(RESERVED) && name !== `${RESERVED}none`)) {
    return { forms: [], reason: `a variable starts with ?${RESERVED}` };
  }
  const union = canBeSubquery(query) ? [unionForm(query)] : [];
  try {
    return { forms: [valuesForm(query), ...union] };
  } catch (error) {
    if (error instanceof Unprovable) return { forms: union, reason: error.message };
    throw error;
  }
}
