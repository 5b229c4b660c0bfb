import type { Store } from 'oxigraph';

/** After a crash the store's memory cannot be trusted, and so no later answer. */
export function isCrash(error: unknown): boolean {
  return error instanceof RangeError || (error as Error).name === 'RuntimeError';
}

/** Oxigraph's own union option would count a triple once for each graph that has it, and would override FROM. */
export function makeDefaultGraphTheUnion(store: Store): void {
  store.update('INSERT { ?s ?p ?o } WHERE { GRAPH ?g { ?s ?p ?o } }');
}
