import { useEffect, useState } from 'preact/hooks';
import { type Query, withQuery } from './client.js';

/** What the address says after `#`, where neither the service nor a proxy has to know of it. */
export interface Route {
  page: string;
  id?: string;
  query: URLSearchParams;
}

function currentRoute(): Route {
  const [, path = '', query = ''] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  const [page = '', id] = path.split('/');
  return { page, id: id || undefined, query: new URLSearchParams(query) };
}

export const href = (path: string, query?: Query): string => `#/${withQuery(path, query)}`;

/** `replaces` adds no step to the history, as befits a keystroke. */
export function go(address: string, replaces = false): void {
  const isHere = new URL(address, location.href).href === location.href;
  history[replaces || isHere ? 'replaceState' : 'pushState'](null, '', address);
  dispatchEvent(new Event('hashchange'));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = (): void => setRoute(currentRoute());
    addEventListener('hashchange', update);
    update();
    return () => removeEventListener('hashchange', update);
  }, []);
  return route;
}

/** Counted from 1. */
export function pageOf(query: URLSearchParams): number {
  const page = Number(query.get('page'));
  return Number.isSafeInteger(page) && page > 0 ? page : 1;
}
