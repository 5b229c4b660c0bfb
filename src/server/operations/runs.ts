import { OrchestratorError } from '../../errors.js';
import { REQUESTS } from '../../requests.js';
import { eventStream } from '../events.js';
import { type Group, operation } from '../operation.js';
import { endedOrAccepted, RUN_ANSWERS, requireRun } from './answers.js';

const RUN = { id: 'The id of a run.' };

export const runs: Group = {
  name: 'Runs',
  description: 'Follow, cancel and retry work, and see what went wrong.',
  operations: [
    operation({
      id: 'listRuns',
      method: 'GET',
      path: '/runs',
      access: 'reader',
      summary: 'List the runs',
      options: REQUESTS.runs,
      answer: 'reports',
      statuses: { 200: 'Their reports, the newest first.' },
      handle: ({ orchestrator, options }) => orchestrator.runs.list(options),
    }),
    operation({
      id: 'getRun',
      method: 'GET',
      path: '/runs/:id',
      access: 'reader',
      summary: 'Get the report of a run',
      params: RUN,
      answer: 'report',
      statuses: { 200: 'The report so far.' },
      problems: ['not_found'],
      handle: ({ orchestrator, params }) => requireRun(orchestrator, params.id),
    }),
    operation({
      id: 'watchRun',
      method: 'GET',
      path: '/runs/:id/events',
      access: 'reader',
      summary: 'Follow a run',
      description: 'A stream that stops without `end`, as when the service closes, can be opened again.',
      params: RUN,
      answer: 'events',
      statuses: { 200: 'Server-sent events with the report: `progress` whenever it changes, then `end`.' },
      problems: ['not_found'],
      async handle({ orchestrator, params, reply, closing }) {
        await requireRun(orchestrator, params.id);
        return eventStream(reply, closing, (signal) => orchestrator.runs.watch(params.id, signal));
      },
    }),
    operation({
      id: 'listFailures',
      method: 'GET',
      path: '/runs/:id/failures',
      access: 'reader',
      summary: 'List the failures of a run',
      params: RUN,
      options: REQUESTS.failures,
      answer: 'failures',
      statuses: { 200: 'A page of failures.' },
      problems: ['not_found'],
      handle: ({ orchestrator, params, options }) => orchestrator.runs.failures(params.id, options),
    }),
    operation({
      id: 'getFailure',
      method: 'GET',
      path: '/failures/:id',
      access: 'admin',
      summary: 'Get the detailed record of a failure',
      description: 'Its `detail` may show data that is not indexed.',
      params: { id: 'The id of a failure, as its report and the log give it.' },
      answer: 'failure',
      statuses: { 200: 'The failure, with its run and what its message leaves out.' },
      problems: ['not_found'],
      async handle({ orchestrator, params }) {
        const record = await orchestrator.runs.failure(params.id);
        if (record) return record;
        const remedy = 'A failure is kept as long as its run. /runs/:id/failures lists those of a run.';
        throw new OrchestratorError('not_found', 'There is no failure with this id.', remedy);
      },
    }),
    operation({
      id: 'listDifferences',
      method: 'GET',
      path: '/runs/:id/differences',
      access: 'reader',
      summary: 'List what a verify found',
      params: RUN,
      options: REQUESTS.page,
      answer: 'differences',
      statuses: { 200: 'A page of differences.' },
      problems: ['not_found'],
      handle: ({ orchestrator, params, options }) => orchestrator.runs.differences(params.id, options),
    }),
    operation({
      id: 'retryRun',
      method: 'POST',
      path: '/runs/:id/retry',
      access: 'admin',
      summary: 'Retry a run',
      description: 'Continues an index-all that is `resumable`. Of any other run, it does the failed keys again.',
      params: RUN,
      options: REQUESTS.force.extend(REQUESTS.wait.shape),
      answer: 'report',
      statuses: RUN_ANSWERS,
      problems: ['not_found', 'nothing_to_do', 'busy'],
      handle: async ({ orchestrator, params, options: { wait, ...options }, reply }) =>
        endedOrAccepted(await orchestrator.start.retry(params.id, options), { orchestrator, reply, wait }),
    }),
    operation({
      id: 'cancelRun',
      method: 'POST',
      path: '/runs/:id/cancel',
      access: 'admin',
      summary: 'End a run for good',
      params: RUN,
      answer: 'report',
      statuses: { 200: 'The report. A run of another process may not have ended yet.' },
      problems: ['not_found'],
      handle: ({ orchestrator, params }) => orchestrator.runs.cancel(params.id),
    }),
  ],
};
