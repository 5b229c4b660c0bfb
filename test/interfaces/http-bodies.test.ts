import { join } from 'node:path';
import { createGenerator } from 'ts-json-schema-generator';
import { expect, it } from 'vitest';
import { ROOT } from '../support/cli.js';

it('has schemas that match the types (rewrite them with `npx vitest run http-bodies -u`)', async () => {
  const { properties, definitions } = createGenerator({
    path: join(ROOT, 'src/server/bodies.ts'),
    tsconfig: join(ROOT, 'tsconfig.json'),
    topRef: false,
    skipTypeCheck: true,
    // A client should not break on a member that a later version adds.
    additionalProperties: true,
  }).createSchema('Bodies');
  const text = JSON.stringify({ bodies: properties, schemas: definitions }, null, 2);
  await expect(`${text.replaceAll('#/definitions/', '#/components/schemas/')}\n`).toMatchFileSnapshot(
    '../../src/server/openapi/bodies.json',
  );
});
