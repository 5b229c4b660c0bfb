import { REQUESTS } from '../../requests.js';
import { type Group, operation } from '../operation.js';
import { endedOrAccepted, RUN_ANSWERS, reportOrProblem } from './answers.js';

const INDEX = { name: 'The name of an index.' };
const SUCCEEDED = { 200: 'The report of a run that succeeded. One that failed is a problem, with its `report`.' };

export const indexing: Group = {
  name: 'Indexing',
  description: 'Make the indices agree with the store.',
  operations: [
    operation({
      id: 'indexAll',
      method: 'POST',
      path: '/index-all',
      access: 'admin',
      summary: 'Index all documents',
      description: 'Writes the documents that changed, and removes those that are no longer selected.',
      options: REQUESTS.indexAll.extend(REQUESTS.wait.shape),
      answer: 'report',
      statuses: RUN_ANSWERS,
      problems: ['entity_unknown', 'busy'],
      handle: async ({ orchestrator, options: { wait, ...options }, reply }) =>
        endedOrAccepted(await orchestrator.start.indexAll(options), { orchestrator, reply, wait }),
    }),
    operation({
      id: 'indexOne',
      method: 'POST',
      path: '/index-one',
      access: 'admin',
      summary: 'Index one URI',
      description: 'Writes its document if it is selected, and removes it if not. A search sees that on return.',
      options: REQUESTS.uri,
      body: 'options',
      answer: 'report',
      statuses: SUCCEEDED,
      problems: [
        'uri_invalid',
        'entity_unknown',
        'index_locked',
        'reset_needed',
        'validation_failed',
        'document_rejected',
        'facet_failed',
        'store_unavailable',
        'target_unavailable',
      ],
      handle: async ({ orchestrator, options, reply }) =>
        reportOrProblem(await orchestrator.indexOne(options.uri, options.entity), reply),
    }),
    operation({
      id: 'verify',
      method: 'POST',
      path: '/verify',
      access: 'admin',
      summary: 'Compare the index with the store',
      description: 'Builds every document, and names those that are missing, stale, orphaned or foreign.',
      options: REQUESTS.verify.extend(REQUESTS.wait.shape),
      answer: 'report',
      statuses: RUN_ANSWERS,
      problems: ['entity_unknown', 'busy'],
      handle: async ({ orchestrator, options: { wait, ...options }, reply }) =>
        endedOrAccepted(await orchestrator.start.verify(options), { orchestrator, reply, wait }),
    }),
    operation({
      id: 'promote',
      method: 'POST',
      path: '/indices/:name/promote',
      access: 'admin',
      summary: 'Swap in a new index',
      description: 'Brings the index that a reset with `swap=false` left up to date, and makes it the live one.',
      params: INDEX,
      options: REQUESTS.force,
      answer: 'report',
      statuses: SUCCEEDED,
      problems: ['not_found', 'nothing_to_do', 'removal_refused', 'index_locked', 'target_unavailable'],
      handle: async ({ orchestrator, params, options, reply }) =>
        reportOrProblem(await orchestrator.promote(params.name, options), reply),
    }),
    operation({
      id: 'rollback',
      method: 'POST',
      path: '/indices/:name/rollback',
      access: 'admin',
      summary: 'Swap the previous index back in',
      description: 'It is exactly as it was when it was replaced. A second rollback undoes the first.',
      params: INDEX,
      options: REQUESTS.none,
      answer: 'report',
      statuses: SUCCEEDED,
      problems: ['not_found', 'nothing_to_do', 'index_locked', 'target_unavailable'],
      handle: async ({ orchestrator, params, reply }) =>
        reportOrProblem(await orchestrator.rollback(params.name), reply),
    }),
  ],
};
