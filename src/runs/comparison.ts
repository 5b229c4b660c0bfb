import { isDeepStrictEqual } from 'node:util';
import { documentId } from '../documents/document.js';
import type { Entity } from '../pipeline/entity.js';
import type { Reader, StoredDocument } from '../targets/target.js';
import { buildBatch, type Ready, type Workplace } from './build.js';
import { differingFields } from './compare.js';
import type { Difference, FieldDifferences } from './report.js';
import type { Result } from './tally.js';

const MAX_FIELDS_NAMED = 20;

export interface Found {
  difference: Difference;
  fields?: [string, keyof FieldDifferences][];
  /** The entity of a stored document that a repair would leave without data. */
  empties?: string;
}

export interface Compared {
  results: Result[];
  found: Found[];
}

/** Builds a batch of documents and holds them against the stored ones: ours, or with `isOther` another program's. */
export class Comparison {
  constructor(
    private readonly place: Workplace,
    private readonly reader: Reader | undefined,
    private readonly isOther: boolean,
  ) {}

  /** An update that lands between the two reads looks like a difference, so each gets a second look. */
  async compare(entity: Entity, keys: string[]): Promise<Compared> {
    const first = await this.once(entity, keys);
    if (first.found.length === 0 || this.isOther) return first;
    const doubtful = first.found.map(({ difference }) => difference.key);
    const selected = await entity.selection.among(doubtful);
    const second = await this.once(
      entity,
      doubtful.filter((key) => selected.has(key)),
    );
    const vanished = doubtful
      .filter((key) => !selected.has(key))
      .map((key): Result => ({ key, entity: entity.name, outcome: 'skipped' }));
    return { results: [...first.results, ...second.results, ...vanished], found: second.found };
  }

  private async once(entity: Entity, keys: string[]): Promise<Compared> {
    const [{ ready, failed }, sources] = await Promise.all([
      buildBatch(this.place, entity, keys),
      this.place.timings.during('compare', async () => this.reader?.read(keys.map(documentId))),
    ]);
    const index = this.isOther && this.reader ? this.reader.name : this.place.plan.index.name;
    const results = [...failed];
    const found: Found[] = [];
    for (const built of ready) {
      const { key, id } = built.document;
      const stored = sources?.get(id);
      const common = { index, entity: entity.name, key };
      const fields = stored && this.differences(built, stored);
      if (!stored) found.push({ difference: { kind: 'missing', ...common } });
      else if (!fields) results.push({ key, entity: entity.name, outcome: 'unchanged' });
      else {
        const named = fields.slice(0, MAX_FIELDS_NAMED).map(([path]) => path);
        found.push({
          difference: { kind: 'stale', ...common, fields: named },
          fields,
          empties: built.isEmpty ? stored.entity : undefined,
        });
      }
    }
    return { results, found };
  }

  /** Nothing if the two are the same: for ours exactly, for another program's in the values of each field. */
  private differences({ draft, document }: Ready, stored: StoredDocument): Found['fields'] {
    // Through JSON, as the stored one came.
    const isExact = (): boolean => isDeepStrictEqual(JSON.parse(JSON.stringify(draft.body)), stored.body);
    if (!this.isOther && stored.entity === document.entity && stored.hash === document.hash && isExact())
      return undefined;
    const fields = differingFields(draft.body, stored.body);
    return this.isOther && fields.length === 0 ? undefined : fields;
  }
}
