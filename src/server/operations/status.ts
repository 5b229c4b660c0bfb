import { type Group, operation } from '../operation.js';

export const status: Group = {
  name: 'Status',
  description: 'The service itself.',
  operations: [
    operation({
      id: 'getStatus',
      method: 'GET',
      path: '/status',
      access: 'reader',
      summary: 'See what is indexed, and how fresh it is',
      answer: 'status',
      statuses: { 200: 'The state of each server, entity and index.' },
      handle: ({ orchestrator }) => orchestrator.status(),
    }),
    operation({
      id: 'getHealth',
      method: 'GET',
      path: '/health',
      access: 'anyone',
      summary: 'Check that the process answers',
      answer: 'health',
      statuses: { 200: 'It does. No server is asked.' },
      handle: async () => ({ status: 'ok' }) as const,
    }),
    operation({
      id: 'getReadiness',
      method: 'GET',
      path: '/ready',
      access: 'anyone',
      summary: 'Check that the stores and the target answer',
      description: 'Where there are tokens, errors are shown only with one, since they name internal addresses.',
      answer: 'readiness',
      statuses: { 200: 'All of them answer.', 503: 'One of them does not.' },
      async handle({ orchestrator, access, reply }) {
        const { ready, servers } = await orchestrator.ready();
        reply.code(ready ? 200 : 503);
        return { ready, servers: access === 'anyone' ? servers.map(({ name, ok }) => ({ name, ok })) : servers };
      },
    }),
    operation({
      id: 'getMetrics',
      method: 'GET',
      path: '/metrics',
      access: 'reader',
      summary: 'Get the metrics',
      answer: 'metrics',
      statuses: { 200: 'In the text format of Prometheus.' },
      handle: ({ orchestrator }) => orchestrator.metrics(),
    }),
    operation({
      id: 'getAccess',
      method: 'GET',
      path: '/access',
      access: 'anyone',
      summary: 'See what a token allows',
      answer: 'access',
      statuses: { 200: '`anyone` for a missing or wrong token, and `admin` where there are no tokens.' },
      handle: async ({ access }) => ({ access }),
    }),
  ],
};
