import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { displayPath } from '../config/resources.js';
import { messageOf, OrchestratorError } from '../errors.js';

/** Also makes its folder. */
export function writeText(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } catch (error) {
    const [message, file] = [`The file cannot be written: ${messageOf(error)}.`, displayPath(resolve(path))];
    throw new OrchestratorError('request_invalid', message, 'Make it writable, or name another file.', { file });
  }
}
