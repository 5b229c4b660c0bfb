import { type ErrorCode, messageOf, OrchestratorError } from '../errors.js';
import type { Json } from './json.js';
import { excerpt, lineAt } from './text.js';

/** Parses a user's file, or what their template made. */
export function parseJson(text: string, file: string, code: ErrorCode): Json {
  try {
    return JSON.parse(text);
  } catch (error) {
    const remedy = 'Put names and strings in double quotes, and remove comments and trailing commas.';
    const place = { file, line: lineAt(text, faultOffset(text)) };
    throw new OrchestratorError(code, `This is not valid JSON: ${excerpt(messageOf(error), 120)}.`, remedy, place);
  }
}

/** V8 gives no position for some faults, so this finds the shortest start of the text that is already wrong. */
export function faultOffset(text: string): number {
  const isWrong = (length: number): boolean => {
    try {
      JSON.parse(text.slice(0, length));
      return false;
    } catch (error) {
      const message = messageOf(error);
      return !message.includes('Unexpected end') && !(Number(/position (\d+)/.exec(message)?.[1]) >= length);
    }
  };
  let [low, high] = [0, text.trimEnd().length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isWrong(middle + 1)) high = middle;
    else low = middle + 1;
  }
  return low;
}
