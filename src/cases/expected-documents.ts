import { displayPath, isFile, readSource } from '../config/resources.js';
import { hasCode, OrchestratorError } from '../errors.js';
import { BOOKKEEPING, CONTEXT } from '../targets/seal.js';
import { isObject, type JsonObject } from '../util/json.js';
import { parseJson } from '../util/parse-json.js';
import { differences } from './differences.js';
import { writeText } from './write.js';

export function comparable({ [CONTEXT]: _context, [BOOKKEEPING]: _bookkeeping, ...fields }: JsonObject): JsonObject {
  return fields;
}

/** The files of expected documents. Updates wait for `save`, so that a run with a wrong case writes nothing. */
export class ExpectedDocuments {
  private readonly settled = new Map<string, JsonObject>();
  private readonly changed = new Map<string, JsonObject>();

  constructor(private readonly isUpdating: boolean) {}

  /**
   * The document to compare with, if there is one. `built` may take its place in an update, but only from the first
   * case that names the file: a second one must agree with the first.
   */
  expected(path: string, built: JsonObject | undefined): JsonObject | undefined {
    const known = this.settled.get(path);
    if (known) return known;
    const stored = this.read(path);
    if (!this.isUpdating || !built) return stored;
    if (differences('', stored, built).length > 0) this.changed.set(path, built);
    this.settled.set(path, built);
    return built;
  }

  /** Gives the files that it wrote. */
  save(): string[] {
    for (const [path, document] of this.changed) writeText(path, `${JSON.stringify(document, null, 2)}\n`);
    return [...this.changed.keys()].map(displayPath);
  }

  private read(path: string): JsonObject | undefined {
    if (!isFile(path)) return undefined;
    try {
      const { file, text } = readSource(path);
      const document = parseJson(text, file, 'config_invalid');
      if (isObject(document)) return comparable(document);
      const remedy = 'Name another file, or delete this one and write it anew with --update.';
      throw new OrchestratorError('config_invalid', 'This is not a JSON object.', remedy, { file, line: 1 });
    } catch (error) {
      if (this.isUpdating && hasCode(error, 'config_invalid')) return undefined;
      throw error;
    }
  }
}
