/* The types that programs pass to `runCases` and get from it. They refer to no library. */
import type { Warning } from '../documents/document.js';
import type { Problem } from '../errors.js';
import type { FacetFunction } from '../facets/signature.js';
import type { Json } from '../util/json.js';

export interface CasesOptions {
  /** Case files, or folders of them. By default `tests/` beside the configuration file, or in the working folder. */
  cases?: string[];
  /** Write the documents that are built as the expected ones. */
  update?: boolean;
  /** A file for the results as JUnit XML. */
  junit?: string;
  /** The functions of function facets, by name. A value that a case gives wins over its function. */
  facets?: Record<string, FacetFunction>;
}

/** One way in which a result is not as its case says. A side that has no value has no key. */
export interface CaseDifference {
  /** A dotted path in the document, or `(selected)`, `(warnings)` or `(error)`. */
  path: string;
  message: string;
  expected?: Json;
  actual?: Json;
}

export interface CaseResult {
  name: string;
  file: string;
  /** Of a failed case. */
  line?: number;
  uri: string;
  /** The entity that built the document. */
  entity?: string;
  status: 'passed' | 'failed';
  differences: CaseDifference[];
  /** What kept the document from being built or compared, unless the case expects it. */
  error?: Problem;
  /** Those of the build. */
  warnings: Warning[];
  /** Where the result may differ from that of the real servers, and hints at the cause of a failure. */
  notes: string[];
  durationMs: number;
}

export interface CasesReport {
  status: 'passed' | 'failed';
  counts: { passed: number; failed: number };
  cases: CaseResult[];
  /** The expected documents that `update` wrote. */
  written: string[];
}
