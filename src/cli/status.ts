import { formatProblem } from '../errors.js';
import type { EntityStatus, RunMark, Status } from '../index.js';
import { formatDuration } from '../runs/progress.js';

const ago = (mark: RunMark | undefined): string =>
  mark ? `${formatDuration(Math.max(0, Date.now() - Date.parse(mark.at)))} ago` : 'never';

function formatEntity(entity: EntityStatus): string[] {
  const { name, index, health, documents, failed, waiting, lagMs, problem, troubledRun } = entity;
  const counts = [
    ...(documents === undefined ? [] : [`${documents} documents`]),
    ...(failed > 0 ? [`${failed} failed`] : []),
    ...(waiting > 0 ? [`${waiting} changes waiting for up to ${formatDuration(lagMs)}`] : []),
  ];
  return [
    `${name} → ${index}: ${[health, ...counts].join(', ')}`,
    `  last success: ${ago(entity.lastSuccess)}; last write: ${ago(entity.lastWrite)}`,
    ...(problem ? [`  ${formatProblem(problem)}`] : []),
    ...(troubledRun ? [`  See: index-orchestrator runs ${troubledRun}`] : []),
  ];
}

export function formatStatus({ servers, entities, indices, workers = [] }: Status): string {
  return [
    ...entities.flatMap(formatEntity),
    ...indices.flatMap(({ name, generations: { ready } }) =>
      ready ? `${ready} is ready: index-orchestrator promote ${name}` : [],
    ),
    ...servers.map(({ name, error }) => `${name}: ${error ? formatProblem(error) : 'up'}`),
    ...workers.map(
      ({ name, busy, documents, problem }) =>
        `worker ${name}: ${problem ? formatProblem(problem) : `${busy > 0 ? 'busy' : 'idle'}, ${documents} documents so far`}`,
    ),
  ].join('\n');
}
