import type { JSX } from 'preact';
import { Fold } from '../parts/layout.js';
import { Sentence } from '../parts/text.js';
import { type OpenApi, objectIn, type Schema, typeOf } from './openapi.js';

export interface Member {
  name: string;
  schema: Schema;
  description?: string;
  required?: boolean;
}

function membersOf({ properties = {}, required = [] }: Schema): Member[] {
  return Object.entries(properties).map(([name, schema]) => ({ name, schema, required: required.includes(name) }));
}

/** Names with their types. One that holds an object opens to show that. */
export function Members({ members, api }: { members: Member[]; api: OpenApi }): JSX.Element {
  return (
    <ul class="members">
      {members.map(({ name, schema, description = schema.description, required }) => {
        const inner = objectIn(schema, api);
        const line = (
          <span>
            <code class="strong">{name}</code>{' '}
            <span class="muted small">
              {typeOf(schema)}
              {required && ', required'}
            </span>{' '}
            {description && <Sentence text={description} />}
          </span>
        );
        return (
          <li key={name}>
            {inner ? <Fold summary={line}>{() => <Members members={membersOf(inner)} api={api} />}</Fold> : line}
          </li>
        );
      })}
    </ul>
  );
}
