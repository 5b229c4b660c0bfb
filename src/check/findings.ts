import type { CheckWarning } from '../api.js';
import { type ErrorCode, OrchestratorError, type Place } from '../errors.js';

/** What is wrong at a place, and what to do about it. */
export interface Diagnosis {
  message: string;
  remedy: string;
  place: Place;
}

/** What a check has found. Entities that share a file find the same in it, which counts once. */
export class Findings {
  private readonly byMessage = new Map<string, CheckWarning>();

  constructor(readonly problems: OrchestratorError[]) {}

  get warnings(): CheckWarning[] {
    return [...this.byMessage.values()];
  }

  concernAny(files: string[]): boolean {
    return [...this.problems, ...this.warnings].some(({ file }) => file !== undefined && files.includes(file));
  }

  fail(code: ErrorCode, { message, remedy, place }: Diagnosis): void {
    this.problems.push(new OrchestratorError(code, message, remedy, place));
  }

  /** An error that names no file gets the place of the option behind it. */
  failAt(error: OrchestratorError, place: Place): void {
    if (error.file) this.problems.push(error);
    else this.fail(error.code, { message: error.message, remedy: error.remedy, place });
  }

  warn(code: string, { message, remedy, place }: Diagnosis): void {
    const warning = { ...new OrchestratorError('config_invalid', message, remedy, place).toJSON(), code };
    this.byMessage.set(warning.message, warning);
  }
}
