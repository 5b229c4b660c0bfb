import { type Ast, contains, variablesIn } from '../syntax.js';
import { isSameTriple, triplesOf } from './patterns.js';

/** Whether a triple of a CONSTRUCT's template is a triple of the store in every solution that fills it in. */
export function isCopied(triple: Ast.TripleNesting, where: Ast.Pattern): boolean {
  const names = variablesIn(triple);

  function isAlwaysMatched(pattern: Ast.Pattern): boolean {
    if (pattern.subType === 'bgp') return triplesOf(pattern).some((one) => isSameTriple(one, triple));
    if (pattern.subType === 'union') return pattern.patterns.every(isAlwaysMatched);
    return pattern.subType === 'group' && pattern.patterns.some(isAlwaysMatched);
  }

  /** Whether every solution that binds the variable has matched the triple. */
  function isMatchedWith(name: string, pattern: Ast.Pattern): boolean {
    switch (pattern.subType) {
      case 'filter':
      case 'minus':
        return true;
      case 'union':
        return pattern.patterns.every((branch) => isMatchedWith(name, branch));
      case 'group':
      case 'optional':
        return pattern.patterns.some(isAlwaysMatched) || pattern.patterns.every((part) => isMatchedWith(name, part));
      default:
        return (
          isAlwaysMatched(pattern) || !contains(pattern, (node) => node.subType === 'variable' && node.value === name)
        );
    }
  }

  // Each branch may rely on another variable.
  function holdsIn(pattern: Ast.Pattern): boolean {
    if (pattern.subType === 'union' || (pattern.subType === 'group' && pattern.patterns.length === 1)) {
      return pattern.patterns.every(holdsIn);
    }
    return isAlwaysMatched(pattern) || names.some((name) => isMatchedWith(name, pattern));
  }

  return holdsIn(where);
}
