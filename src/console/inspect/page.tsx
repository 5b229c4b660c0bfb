import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Explanation, IndexExplanation, Preview } from '../../index.js';
import { withQuery } from '../client.js';
import { useData } from '../data.js';
import { useFocused, useText } from '../parts/field.js';
import { Icon } from '../parts/icon.js';
import { Card, Page } from '../parts/layout.js';
import { EntitySelect } from '../parts/select.js';
import { Empty, Loaded } from '../parts/states.js';
import { Timings } from '../parts/timings.js';
import { Warnings } from '../parts/warnings.js';
import { go, href } from '../route.js';
import { useSession } from '../session.js';
import { Documents } from './documents.js';
import { LeftOut, Queries } from './sources.js';
import { Verdict } from './verdict.js';

export function InspectPage({ query }: { query: URLSearchParams }): JSX.Element {
  const [uri, entity] = [query.get('uri') ?? '', query.get('entity') ?? ''];
  const field = useFocused(useText(uri));
  const [round, setRound] = useState(0);
  const again = (): void => setRound((before) => before + 1);
  if (!useSession().isAdmin) {
    return (
      <Page title="Inspect">
        <Empty icon="lock" title="This token is for search and status only">
          An inspection also shows what is not published. Sign in with <code>server.token</code> to see it.
        </Empty>
      </Page>
    );
  }
  const inspect = (entity: string): void => {
    // As it is copied from Turtle or SPARQL.
    const typed = field.current?.value.trim().replace(/^<(.*)>$/, '$1');
    go(href('inspect', { uri: typed, entity }));
    again();
  };
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    inspect(entity);
  };
  return (
    <Page title="Inspect" aside={<EntitySelect value={entity} onChange={inspect} />}>
      <form class="row unbroken" onSubmit={onSubmit}>
        <label class="box">
          <Icon name="document" />
          <span class="hidden">URI</span>
          <input ref={field} required inputMode="url" autoCapitalize="off" spellcheck={false} placeholder="https://…" />
        </label>
        <button type="submit" class="primary large">
          Inspect
        </button>
      </form>
      {uri ? (
        <Inspection key={`${round} ${entity} ${uri}`} uri={uri} entity={entity} onChange={again} />
      ) : (
        <Empty icon="document" title="Why is a document missing, or out of date?">
          Give its URI, or pick one in the <a href={href('search')}>search</a>.
        </Empty>
      )}
    </Page>
  );
}

function Inspection({ uri, entity, onChange }: { uri: string; entity: string; onChange(): void }): JSX.Element {
  return (
    <Loaded data={useData<Explanation>(withQuery('explain', { uri, entity }))}>
      {({ indices }) =>
        indices
          .toSorted((a, b) => Number(a.state === 'absent') - Number(b.state === 'absent'))
          .map((index) => (
            <div key={index.index} class="page">
              <Verdict uri={uri} index={index} onChange={onChange} />
              {(index.state !== 'absent' || indices.length === 1) && (
                <Details uri={uri} entity={entity} index={index} />
              )}
            </div>
          ))
      }
    </Loaded>
  );
}

function Details({ uri, entity, index }: { uri: string; entity: string; index: IndexExplanation }): JSX.Element {
  const builder = index.entity ?? (entity || Object.keys(index.whyNot ?? {}).at(-1));
  return (
    <Loaded data={useData<Preview>(withQuery('preview', { uri, entity: builder }))}>
      {({ document, queries, timings }) => (
        <>
          <Documents index={index} built={document} />
          <Warnings warnings={index.warnings} />
          <LeftOut triples={index.leftOut} />
          <div class="columns">
            <Queries queries={queries} />
            <Card title="Where the time went">
              <Timings timings={timings} />
            </Card>
          </div>
        </>
      )}
    </Loaded>
  );
}
