import type { JSX } from 'preact';
import { groupBy } from '../../util/collections.js';
import { useData } from '../data.js';
import { Card, Fold, Page } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';
import { Sentence } from '../parts/text.js';
import { type Member, Members } from './members.js';
import { type Body, nameIn, type OpenApi, type Operation } from './openapi.js';

const DOCUMENT = 'docs/openapi.json';
const TOKENS = {
  anyone: 'It needs no token.',
  reader: 'Either token will do.',
  admin: 'It needs `server.token`, if there are tokens.',
};

export function ReferencePage(): JSX.Element {
  return (
    <Page title="HTTP API" aside={<a href={DOCUMENT}>OpenAPI document</a>}>
      <Loaded data={useData<OpenApi>(DOCUMENT)}>{(api) => <Reference api={api} />}</Loaded>
    </Page>
  );
}

function Reference({ api }: { api: OpenApi }): JSX.Element {
  const routes = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, operation })),
  );
  return (
    <>
      <p class="muted">
        Paths start from <code>{new URL('.', location.href).href}</code>. <Sentence text={api.info.description ?? ''} />
      </p>
      {[...groupBy(routes, ({ operation }) => operation.tags[0] ?? '')].map(([tag, own]) => (
        <Card key={tag} title={tag}>
          {own.map(({ path, method, operation }) => (
            <Fold
              key={`${method} ${path}`}
              class="fold item"
              summary={
                <span class="route">
                  <span class={`badge ${method === 'get' ? 'busy' : 'good'}`}>{method.toUpperCase()}</span>
                  <code class="strong">{path}</code>
                  <span class="muted">{operation.summary}</span>
                </span>
              }
            >
              {() => <Details operation={operation} api={api} />}
            </Fold>
          ))}
        </Card>
      ))}
    </>
  );
}

function Details({ operation, api }: { operation: Operation; api: OpenApi }): JSX.Element {
  const { description = '', parameters = [], requestBody, responses } = operation;
  const formsOf = (body: Body | undefined, status?: string): Member[] => {
    const { content = { '': {} }, description } = (body?.$ref
      ? api.components.responses?.[nameIn(body.$ref)]
      : body) ?? { content: {} };
    return Object.entries(content).map(([type, { schema = { type: 'empty' } }]) => ({
      name: [status, type].filter(Boolean).join(' '),
      schema,
      description,
    }));
  };
  const parts: [string, Member[]][] = [
    ['Parameters', parameters],
    ['Body', formsOf(requestBody)],
    ['Answers', Object.entries(responses).flatMap(([status, body]) => formsOf(body, status))],
  ];
  return (
    <div class="padded stack">
      <p>
        <Sentence text={`${description} ${TOKENS[operation['x-access']]}`} />
      </p>
      {parts.map(
        ([title, members]) =>
          members.length > 0 && (
            <div key={title}>
              <h3>{title}</h3>
              <Members members={members} api={api} />
            </div>
          ),
      )}
    </div>
  );
}
