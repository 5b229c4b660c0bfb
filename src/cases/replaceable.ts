/* Keeps a wrong name from costing a file: `test` replaces only what is of the kind that it writes. */
import { resolve } from 'node:path';
import { displayPath, isFile, readSource } from '../config/resources.js';
import { hasCode, OrchestratorError } from '../errors.js';
import { BOOKKEEPING, CONTEXT } from '../targets/seal.js';
import { isObject } from '../util/json.js';
import type { Case } from './read.js';

const REPORT = /^\s*(<\?xml[^>]*>\s*)?<testsuites?[\s/>]/;
/** One that an update wrote, and a merge broke. */
const CONFLICTED_DOCUMENT = /^\{\s*"@id":.*\n<{7}/s;

export function requireReplaceableReport(path: string): void {
  if (isReplaceable(path, (text) => REPORT.test(text))) return;
  throw new OrchestratorError(
    'request_invalid',
    'This file is not a JUnit report, and --junit would replace it.',
    'Name a file for the report, such as `--junit results.xml`, or delete this one.',
    { file: displayPath(resolve(path)) },
  );
}

export function requireReplaceableDocument({ expect: { document }, site }: Case): void {
  if (!document || isReplaceable(document, isDocument)) return;
  throw site
    .at('expect', 'document')
    .error(
      `${displayPath(document)} is not an expected document, and --update would replace it.`,
      'Give the document a file of its own, or delete this one.',
    );
}

function isReplaceable(path: string, isOfKind: (text: string) => boolean): boolean {
  if (!isFile(path)) return true;
  try {
    const { text } = readSource(path);
    return text.trim() === '' || isOfKind(text);
  } catch (error) {
    if (hasCode(error, 'config_invalid')) return false;
    throw error;
  }
}

/** JSON-LD data has an `@id` too, but needs a context, a graph or IRIs as keys. A stored document has our own key. */
function isDocument(text: string): boolean {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return CONFLICTED_DOCUMENT.test(text);
  }
  if (!isObject(value)) return false;
  const keys = Object.keys(value);
  const isData = keys.some((key) => key === CONTEXT || key === '@graph' || key.includes(':'));
  return keys.length === 0 || (keys.includes('@id') && (keys.includes(BOOKKEEPING) || !isData));
}
