/* As much of OpenAPI as the service's own description uses. */

export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  const?: unknown;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  anyOf?: Schema[];
  oneOf?: Schema[];
}

export interface Body {
  $ref?: string;
  description?: string;
  content?: Record<string, { schema?: Schema }>;
}

export interface Operation {
  summary: string;
  description?: string;
  tags: string[];
  'x-access': 'anyone' | 'reader' | 'admin';
  parameters?: { name: string; in: string; required?: boolean; description?: string; schema: Schema }[];
  requestBody?: Body;
  responses: Record<string, Body>;
}

export interface OpenApi {
  info: { version: string; description?: string };
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema>; responses?: Record<string, Body> };
}

export const nameIn = (reference: string): string => decodeURIComponent(reference.split('/').at(-1) ?? '');

export function typeOf(schema: Schema): string {
  const { $ref, type = 'any', items, anyOf = schema.oneOf, additionalProperties: values, properties } = schema;
  const constants = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if ($ref) return nameIn($ref);
  if (constants) return constants.join(' | ');
  if (anyOf) return [...new Set(anyOf.map(typeOf))].join(' | ');
  if (items) return `list of ${typeOf(items)}`;
  return typeof values === 'object' && !properties ? `map of ${typeOf(values)}` : [type].flat().join(' | ');
}

/** The object that a schema is, or is a list or a map of. */
export function objectIn(schema: Schema, api: OpenApi): Schema | undefined {
  const { $ref, properties, items, additionalProperties: values } = schema;
  if (properties) return schema;
  const inner = $ref ? api.components.schemas[nameIn($ref)] : (items ?? values);
  return typeof inner === 'object' && !($ref && /^Json/.test(nameIn($ref))) ? objectIn(inner, api) : undefined;
}
