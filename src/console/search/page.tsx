import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { EntityInfo, SearchResult } from '../../index.js';
import { distinct } from '../../util/collections.js';
import { useData } from '../data.js';
import { counted, fieldName } from '../format.js';
import { Icon } from '../parts/icon.js';
import { Page } from '../parts/layout.js';
import { Pager } from '../parts/pager.js';
import { EntitySelect, Select } from '../parts/select.js';
import { Empty, Loaded } from '../parts/states.js';
import { href } from '../route.js';
import { useSession } from '../session.js';
import { SearchBox } from './box.js';
import { Chosen, Facets } from './facets.js';
import { Hit } from './hit.js';
import { ChosenNames, namesInHits } from './labels.js';
import { Matcher } from './matches.js';
import { LAST_PAGE, PAGE_SIZE, SearchState } from './state.js';
import { SHOWN_VALUES } from './values.js';

const LANGUAGES = new Intl.DisplayNames('en', { type: 'language' });

export function SearchPage({ query }: { query: URLSearchParams }): JSX.Element {
  const state = new SearchState(query);
  const { entity, sort, page } = state;
  const entities = useSession().entities.filter(({ name }) => !entity || name === entity);
  const facets = [...new Map(entities.flatMap((one) => one.facets.map((facet) => [facet.field, facet]))).values()];
  const window = { offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE };
  const result = useData<SearchResult>(state.request({ sort, facetLimit: SHOWN_VALUES + 1, ...window }));
  const total = useRef<HTMLParagraphElement>(null);
  const [showsFacets, setShowsFacets] = useState(false);
  const [learnt, setLearnt] = useState(new Map<string, string>());
  const languages = [state.language, ...entities.flatMap((one) => one.languages)];
  const names = new Map([...namesInHits(state.filter, result.value?.hits ?? [], languages), ...learnt]);
  const learn = (filter: string, name: string): void =>
    setLearnt((known) => (known.get(filter) === name ? known : new Map(known).set(filter, name)));
  return (
    <Page title="Search" aside={<Choices state={state} entities={entities} />}>
      <SearchBox state={state} />
      <ChosenNames.Provider value={{ names, learn }}>
        <div class={facets.length > 0 ? 'with-facets' : undefined}>
          {facets.length > 0 && (
            <section aria-label="Filters" class={showsFacets ? 'facets shown' : 'facets'}>
              <button
                type="button"
                class="facets-switch"
                aria-expanded={showsFacets}
                onClick={() => setShowsFacets(!showsFacets)}
              >
                <Icon name="filter" />
                Filters
              </button>
              {(result.value || result.trouble) && (
                <Facets facets={facets} counted={result.value?.facets ?? {}} state={state} />
              )}
            </section>
          )}
          <section aria-label="Hits" class="stack">
            <div class="row spread">
              <p ref={total} class="muted" role="status" tabIndex={-1}>
                {result.value && counted(result.value.total, 'hit')}
              </p>
              <Chosen state={state} onRemove={() => total.current?.focus({ preventScroll: true })} />
            </div>
            <Loaded data={result}>
              {(found) => <Hits result={found} state={state} isLoading={result.isLoading} />}
            </Loaded>
          </section>
        </div>
      </ChosenNames.Provider>
    </Page>
  );
}

function languageName(tag: string): string {
  try {
    return LANGUAGES.of(tag) ?? tag;
  } catch {
    // RDF allows tags that BCP 47 does not.
    return tag;
  }
}

function Choices({ state, entities }: { state: SearchState; entities: EntityInfo[] }): JSX.Element {
  const languages = distinct(entities.flatMap((one) => one.languages));
  const orders = distinct(entities.flatMap((one) => one.sorts)).flatMap((field): [string, string][] => [
    [field, `${fieldName(field)}, ascending`],
    [`-${field}`, `${fieldName(field)}, descending`],
  ]);
  return (
    <>
      <EntitySelect
        value={state.entity}
        onChange={(entity) => state.change({ entity, sort: '', filter: [], open: [] })}
      />
      {languages.length > 1 && (
        <Select
          label="Language"
          value={state.language || (languages[0] ?? '')}
          options={languages.map((tag) => [tag, languageName(tag)])}
          onChange={(language) => state.change({ language })}
        />
      )}
      {(orders.length > 0 || state.sort) && (
        <Select
          label="Order"
          value={state.sort}
          options={[['', 'Best match'], ...orders]}
          onChange={(sort) => state.change({ sort })}
        />
      )}
    </>
  );
}

function Hits({
  result,
  state,
  isLoading,
}: {
  result: SearchResult;
  state: SearchState;
  isLoading: boolean;
}): JSX.Element {
  const { total, hits } = result;
  const matcher = new Matcher(state.q);
  const turn = (page: number): void => {
    state.change({ page: page > 1 ? page : undefined });
    scrollTo(0, 0);
  };
  const isNarrowed = state.q.trim() !== '' || state.filter.length > 0;
  return (
    <>
      <div class="card" aria-busy={isLoading}>
        {hits.length > 0 ? (
          <ol class="items">
            {hits.map((hit) => (
              <Hit key={`${hit.index} ${hit.id}`} hit={hit} matcher={matcher} language={state.language} />
            ))}
          </ol>
        ) : total > 0 ? (
          <Empty icon="search" title="This page is past the last hit" />
        ) : isNarrowed ? (
          <Empty icon="search" title="No hits">
            A hit has every word and meets every filter. Try fewer of them.
          </Empty>
        ) : (
          <Empty icon="search" title="Nothing is indexed yet">
            <a href={href('')}>See the overview</a>
          </Empty>
        )}
      </div>
      <Pager page={state.page} last={Math.min(LAST_PAGE, Math.ceil(total / PAGE_SIZE))} onChange={turn} />
    </>
  );
}
