import type { ConfigInput } from '../config/schema.js';
import { asError } from '../errors.js';
import type { CasesOptions, CasesReport } from './api.js';
import { junitOf, junitOfFault } from './junit.js';
import { requireReplaceableReport } from './replaceable.js';
import { writeText } from './write.js';

/**
 * Runs the cases of a configuration on their own sample data, with no server, secret or state folder.
 * A case that fails is in the report. Throws for a wrong configuration or case, with the `others`.
 */
export async function runCases(config: string | ConfigInput, options: CasesOptions = {}): Promise<CasesReport> {
  const { junit } = options;
  if (junit) requireReplaceableReport(junit);
  // Loaded only now, so that a program that runs no cases does not pay for Oxigraph on its main thread.
  const { runSuite } = await import('./suite.js');
  const report = await runSuite(config, options).catch((error: unknown) => {
    if (junit) writeText(junit, junitOfFault(asError(error).toJSON()));
    throw error;
  });
  if (junit) writeText(junit, junitOf(report.cases));
  return report;
}
