import { REQUESTS } from '../../requests.js';
import { type Group, operation } from '../operation.js';
import { accepted } from './answers.js';

export const changes: Group = {
  name: 'Changes',
  description: 'Keep the indices up to date as the store changes.',
  operations: [
    operation({
      id: 'notify',
      method: 'POST',
      path: '/changes',
      access: 'admin',
      summary: 'Report a change',
      description:
        'Builds again the documents that it may touch. The body names resources or graphs, or is mu deltas or RDF Patch, in UTF-8 of at most 32 MiB.',
      options: REQUESTS.notify,
      body: 'change',
      answer: 'report',
      statuses: {
        200: 'With `wait`, the report once the documents are searchable.',
        202: 'The change is stored. With `wait`, the `error` of the report says what holds it up.',
      },
      problems: ['change_invalid', 'busy'],
      async handle({ orchestrator, options: { wait = false }, request, reply }) {
        const report = await orchestrator.notify((request.body as Buffer | undefined) ?? '', { wait });
        return wait && report.finishedAt ? report : accepted(report, reply);
      },
    }),
    operation({
      id: 'getChanges',
      method: 'GET',
      path: '/changes',
      access: 'reader',
      summary: 'See how far the indices are behind',
      answer: 'changes',
      statuses: { 200: 'The changes that wait, what holds them up, and the feeds.' },
      handle: ({ orchestrator }) => orchestrator.changes(),
    }),
  ],
};
