/* `openapi/bodies.json` is generated from these types, with their comments. */
import type { ChangesStatus, EntityInfo, Explanation, JsonChange, Preview, SearchResult } from '../api.js';
import type { Place, Problem } from '../errors.js';
import type { Difference, Failure, FailureRecord, Report } from '../runs/report.js';
import type { Readiness, Status } from '../status/api.js';
import type { Access } from './access.js';

type FailureMarks = Pick<Failure, 'id' | 'cause' | 'entity' | 'key' | 'step'>;

/** An error as RFC 9457 has it, with a stable `code` and a `remedy`. That of a document has the members of its failure. */
export interface ProblemDetails extends Place, Pick<Problem, 'code' | 'remedy' | 'others'>, Partial<FailureMarks> {
  type: string;
  title: string;
  status: number;
  detail: string;
  /** Of the run that failed. */
  report?: Report;
}

/** The JSON that routes take and give, by the name under which they declare it. */
export interface Bodies {
  access: { access: Access };
  change: JsonChange;
  changes: ChangesStatus;
  differences: Difference[];
  entities: EntityInfo[];
  explanation: Explanation;
  failure: FailureRecord;
  failures: Failure[];
  health: { status: 'ok' };
  openApi: { openapi: string; [member: string]: unknown };
  preview: Preview;
  problem: ProblemDetails;
  readiness: Readiness;
  report: Report;
  reports: Report[];
  search: SearchResult;
  status: Status;
}
