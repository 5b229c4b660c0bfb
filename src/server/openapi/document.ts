import { createRequire } from 'node:module';
import type { Bodies } from '../bodies.js';
import type { Group, Operation } from '../operation.js';
import generated from './bodies.json' with { type: 'json' };
import { requestOf } from './requests.js';
import { responsesOf } from './responses.js';

const { version } = createRequire(import.meta.url)('../../../package.json');

const DESCRIPTION =
  'Keeps a search index true to an RDF store. A POST takes its options in the query string or as a JSON object, ' +
  'except for `/changes`, whose body is the change. A list is a repeated parameter. Errors are ' +
  '`application/problem+json`, with a stable `code` and a `remedy`.';

const TOKENS = {
  reader: { type: 'http', scheme: 'bearer', description: '`server.read_token`, for search and status.' },
  admin: { type: 'http', scheme: 'bearer', description: '`server.token`, for everything.' },
};
const SECURITY = { anyone: [], reader: [{ reader: [] }, { admin: [] }], admin: [{ admin: [] }] };

/** The same for every configuration. `root` leads from the document's address to the API. */
export function openApiDocument(groups: Group[], root: string): Bodies['openApi'] {
  const paths: Record<string, object> = {};
  for (const { name, operations } of groups) {
    for (const operation of operations) {
      const path = operation.path.replace(/:(\w+)/g, '{$1}');
      paths[path] = { ...paths[path], [operation.method.toLowerCase()]: describe(operation, name) };
    }
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Index Orchestrator', version, description: DESCRIPTION },
    servers: [{ url: root }],
    tags: groups.map(({ name, description }) => ({ name, description })),
    paths,
    components: { schemas: generated.schemas, securitySchemes: TOKENS },
  };
}

function describe(operation: Operation, tag: string): object {
  const { id, summary, description, access } = operation;
  return {
    operationId: id,
    tags: [tag],
    summary,
    description,
    'x-access': access,
    security: SECURITY[access],
    ...requestOf(operation),
    responses: responsesOf(operation),
  };
}
