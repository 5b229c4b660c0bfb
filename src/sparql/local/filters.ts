import type { Term } from '../../rdf/terms.js';
import { PLACEHOLDER } from '../../templates/template.js';
import type { Ast } from '../syntax.js';
import type { Frame } from './frame.js';
import { NotLocal } from './patterns.js';

/** `undefined` is SPARQL's error, which `!` keeps, and which `&&` and `||` drop if the other side decides. */
export type Test = (frame: Frame) => boolean | undefined;

type SlotOf = (variable: string) => number;
type Operand = Ast.Expression | undefined;

const KINDS = new Map<string, Term['termType']>([
  ['isiri', 'NamedNode'],
  ['isuri', 'NamedNode'],
  ['isliteral', 'Literal'],
  ['isblank', 'BlankNode'],
]);

export function compileFilter(expression: Operand, slotOf: SlotOf): Test {
  if (expression?.subType !== 'operation') throw new NotLocal();
  const { operator, args } = expression;
  const [left, right] = args;
  switch (operator) {
    case '!':
      return not(compileFilter(left, slotOf));
    case '&&':
    case '||':
      return args.map((arg) => compileFilter(arg, slotOf)).reduce((a, b) => connect(a, b, operator === '||'));
    case '=':
    case '!=': {
      const test = left?.type === 'term' ? hasLanguage(right, left, slotOf) : hasLanguage(left, right, slotOf);
      return operator === '=' ? test : not(test);
    }
    case 'langmatches': {
      const range = textOf(right).toLowerCase();
      if (range === '*') return onLanguage(left, slotOf, (tag) => tag !== '');
      // Some stores read wildcards inside a range, and they differ on the empty one.
      if (!/^[a-z]+(?:-[a-z\d]+)*$/.test(range)) throw new NotLocal();
      const prefix = `${range}-`;
      return onLanguage(left, slotOf, (tag) => tag === range || tag.startsWith(prefix));
    }
    case 'bound': {
      const slot = slotIn(left, slotOf);
      return ({ slots }) => slots[slot] !== undefined;
    }
    default: {
      const kind = KINDS.get(operator);
      if (!kind) throw new NotLocal();
      const slot = slotIn(left, slotOf);
      return ({ slots }) => {
        const term = slots[slot];
        return term && term.termType === kind;
      };
    }
  }
}

function not(test: Test): Test {
  return (frame) => {
    const result = test(frame);
    return result === undefined ? undefined : !result;
  };
}

function connect(first: Test, second: Test, deciding: boolean): Test {
  return (frame) => {
    const a = first(frame);
    if (a === deciding) return a;
    const b = second(frame);
    return b === deciding || a !== undefined ? b : undefined;
  };
}

function hasLanguage(call: Operand, constant: Operand, slotOf: SlotOf): Test {
  const text = textOf(constant);
  const wanted = text.toLowerCase();
  if (text === wanted && !text.includes('-')) return onLanguage(call, slotOf, (tag) => tag === wanted);
  // Tags arrive in lower case, so only the store knows whether it holds en-GB or en-gb.
  return onLanguage(call, slotOf, (tag, frame) => {
    if (tag === wanted) frame.isUndecided = true;
    return false;
  });
}

function onLanguage(call: Operand, slotOf: SlotOf, test: (tag: string, frame: Frame) => boolean): Test {
  if (call?.subType !== 'operation' || call.operator !== 'lang') throw new NotLocal();
  const slot = slotIn(call.args[0], slotOf);
  return (frame) => {
    const term = frame.slots[slot];
    return term?.termType === 'Literal' ? test(term.language, frame) : undefined;
  };
}

function slotIn(operand: Operand, slotOf: SlotOf): number {
  if (operand?.subType !== 'variable') throw new NotLocal();
  return slotOf(operand.value);
}

function textOf(operand: Operand): string {
  if (operand?.subType !== 'literal' || operand.langOrIri || operand.value.includes(PLACEHOLDER)) throw new NotLocal();
  return operand.value;
}
