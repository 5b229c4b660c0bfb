import { z } from 'zod';
import type { Operation } from '../operation.js';
import generated from './bodies.json' with { type: 'json' };

interface Option {
  name: string;
  description?: string;
  required: boolean;
  schema: object;
}

const CHANGE = {
  'application/json': { schema: generated.bodies.change },
  'application/rdf-patch': { schema: { type: 'string' } },
};

/** The `parameters` and `requestBody` of an operation. */
export function requestOf({ params = {}, options, body }: Operation): object {
  const described = Object.entries<z.ZodType>(options?.shape ?? {}).map(([name, schema]) => optionOf(name, schema));
  const parameters = [
    ...Object.entries(params).map(([name, description]) => ({
      name,
      in: 'path',
      description,
      required: true,
      schema: { type: 'string' },
    })),
    ...(body === 'options' ? [] : described.map((option) => ({ ...option, in: 'query' }))),
  ];
  if (!body) return { parameters };
  const content = body === 'change' ? CHANGE : { 'application/json': { schema: objectOf(described) } };
  return { parameters, requestBody: { required: true, content } };
}

/** By what the option is once it has been read: on the way in, anything may be text. */
function optionOf(name: string, option: z.ZodType): Option {
  const { $schema: _, description, ...schema } = z.toJSONSchema(option, { io: 'output' });
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  return { name, description, required: !option.safeParse(undefined).success, schema };
}

function objectOf(options: Option[]): object {
  return {
    type: 'object',
    properties: Object.fromEntries(options.map(({ name, description, schema }) => [name, { ...schema, description }])),
    required: options.filter(({ required }) => required).map(({ name }) => name),
    additionalProperties: false,
  };
}
