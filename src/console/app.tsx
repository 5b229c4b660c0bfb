import type { JSX } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import type { EntityInfo } from '../index.js';
import { ACCESS_CHANGED, hasToken, setToken } from './client.js';
import { useData } from './data.js';
import { InspectPage } from './inspect/page.js';
import { OverviewPage } from './overview/page.js';
import { Icon, type IconName } from './parts/icon.js';
import { Page } from './parts/layout.js';
import { Empty, Loaded } from './parts/states.js';
import { ReferencePage } from './reference/page.js';
import { href, type Route, useRoute } from './route.js';
import { RunsPage } from './runs/list.js';
import { RunPage } from './runs/page.js';
import { SearchPage } from './search/page.js';
import { type Access, SessionContext } from './session.js';
import { SignIn } from './sign-in.js';
import { ThemeSwitch } from './theme.js';

const PAGES: [page: string, name: string, icon: IconName][] = [
  ['', 'Overview', 'overview'],
  ['runs', 'Runs', 'pulse'],
  ['search', 'Search', 'search'],
  ['inspect', 'Inspect', 'document'],
  ['api', 'API', 'code'],
];

export function App(): JSX.Element {
  const route = useRoute();
  const access = useData<{ access: Access }>('access');
  const main = useRef<HTMLElement>(null);
  const place = `${route.page}/${route.id}`;
  const shown = useRef(place);
  useEffect(() => {
    addEventListener(ACCESS_CHANGED, access.reload);
    return () => removeEventListener(ACCESS_CHANGED, access.reload);
  }, []);
  // As after a real page load, keyboards and screen readers start at the top, unless the page has a field to type in.
  useEffect(() => {
    if (shown.current === place) return;
    shown.current = place;
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [place]);
  return (
    <>
      <header class="top">
        <button type="button" class="skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <a class="brand" href={href('')}>
          <img src="assets/icon.svg" alt="" width="26" height="26" />
          <span class="cut">Index Orchestrator</span>
        </a>
        <nav aria-label="Pages">
          {PAGES.map(([page, name, icon]) => (
            <a key={page} href={href(page)} aria-current={page === route.page ? 'page' : undefined}>
              <Icon name={icon} />
              {name}
            </a>
          ))}
        </nav>
        <div class="row tools">
          {access.value?.access === 'reader' && <span class="badge">Read only</span>}
          {hasToken() && access.value?.access !== 'anyone' && (
            <button type="button" class="quiet" onClick={() => setToken(undefined)}>
              Sign out
            </button>
          )}
          <ThemeSwitch />
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        {route.page === 'api' ? (
          <ReferencePage />
        ) : (
          <Loaded data={access}>
            {({ access }) => (access === 'anyone' ? <SignIn /> : <Pages route={route} isAdmin={access === 'admin'} />)}
          </Loaded>
        )}
      </main>
    </>
  );
}

function Pages({ route, isAdmin }: { route: Route; isAdmin: boolean }): JSX.Element {
  const entities = useData<EntityInfo[]>('entities');
  const session = useMemo(() => ({ isAdmin, entities: entities.value ?? [] }), [isAdmin, entities.value]);
  return (
    <SessionContext.Provider value={session}>
      <Loaded data={entities}>{() => pageAt(route)}</Loaded>
    </SessionContext.Provider>
  );
}

function pageAt({ page, id, query }: Route): JSX.Element {
  if (page === '') return <OverviewPage />;
  if (page === 'runs') return id ? <RunPage key={id} id={id} /> : <RunsPage query={query} />;
  if (page === 'search') return <SearchPage query={query} />;
  if (page === 'inspect') return <InspectPage query={query} />;
  return (
    <Page title="Not found">
      <Empty icon="search" title="There is no page at this address">
        <a href={href('')}>Go to the overview</a>
      </Empty>
    </Page>
  );
}
