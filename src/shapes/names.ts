import { createHash } from 'node:crypto';
import { splitIri } from '../rdf/iri.js';
import { USUAL_PREFIXES } from '../rdf/vocabulary.js';
import { groupBy } from '../util/collections.js';
import { type Path, stepsOf, toSparql } from './path.js';

/** Dots would make object paths in Elasticsearch, and names that start with `_` are its own or ours. */
function clean(name: string): string {
  return name.replace(/[^\p{L}\p{N}_-]/gu, '_').replace(/^_+/, '') || 'value';
}

/** Gives paths their JSON keys. */
export class Names {
  private readonly prefixes = new Map<string, string>();

  constructor(declared: Iterable<[string, string]>) {
    for (const [prefix, namespace] of [...Object.entries(USUAL_PREFIXES), ...declared]) {
      if (prefix && !this.prefixes.has(namespace)) this.prefixes.set(namespace, prefix);
    }
  }

  /** For distinct paths, distinct keys outside `taken`: each as short as its rivals allow. */
  keysFor(paths: Path[], taken: ReadonlySet<string>): string[] {
    const entries = paths.map((path) => ({ path, spellings: this.spellings(path) }));
    for (;;) {
      const byKey = groupBy(entries, ({ spellings }) => spellings[0] as string);
      const clashing = [...byKey].filter(([key, rivals]) => rivals.length > 1 || taken.has(key));
      if (clashing.length === 0) return [...byKey.keys()];
      for (const [, rivals] of clashing) {
        // `member` stays beside `inverse_member`: a prefix would not tell them apart.
        const inverse = rivals.filter(
          ({ path, spellings }) => path.type === 'step' && path.isInverse && spellings.length === 4,
        );
        for (const { spellings } of inverse.length > 0 ? inverse : rivals) spellings.shift();
      }
    }
  }

  private spellings(path: Path): string[] {
    const steps = stepsOf(path);
    const spell = (isPrefixed: boolean, marksInverse: boolean): string =>
      steps
        .map(({ predicate, isInverse }) => {
          const { namespace, local } = splitIri(predicate);
          const prefix = this.prefixes.get(namespace) ?? splitIri(namespace).local.replace(/^www\.|\.\w+$/g, '');
          return `${isInverse && marksInverse ? 'inverse_' : ''}${isPrefixed ? `${clean(prefix)}_` : ''}${clean(local)}`;
        })
        .join(path.type === '|' ? '_or_' : '_');
    const hash = createHash('sha256').update(toSparql(path)).digest('hex').slice(0, 8);
    const longer = [spell(true, true), `${spell(true, true)}_${hash}`];
    if ('part' in path) return [`all_${spell(false, true)}`, ...longer.map((key) => `all_${key}`)];
    const isInverse = steps.some((step) => step.isInverse);
    return [spell(false, false), ...(isInverse ? [spell(false, true)] : []), ...longer];
  }
}
