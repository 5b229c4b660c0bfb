export type { ConfigInput } from './config/schema.js';
export type { Warning } from './documents/document.js';
export type { Batching, TracedQuery } from './documents/trace.js';
export { type ErrorCode, OrchestratorError, type Problem } from './errors.js';
export type { FacetFunction } from './facets/function.js';
export {
  type CreateOptions,
  type EntityInfo,
  IndexOrchestrator,
  type SearchRequest,
  type StartedRun,
} from './orchestrator.js';
export type { Preview } from './pipeline/preview.js';
export type { IndexAllOptions } from './runs/index-all.js';
export type { CountedWarning, Counts, EntityReport, Failure, Report, RunKind, RunStatus } from './runs/report.js';
export type { Logger, RunHistory } from './runs/runs.js';
export { type RoutesOptions, routes } from './server/routes.js';
export type { SearchHit, SearchResult } from './targets/target.js';
export type { Json, JsonObject } from './util/json.js';
