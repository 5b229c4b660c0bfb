import type { JSX } from 'preact';
import type { OmittedTriple, TracedQuery } from '../../index.js';
import { formatBatching, REASONS } from '../../inspect/wording.js';
import { groupBy } from '../../util/collections.js';
import { counted } from '../format.js';
import { Card, Fold, Listing } from '../parts/layout.js';
import { Sentence } from '../parts/text.js';

export function Queries({ queries }: { queries: TracedQuery[] }): JSX.Element {
  return (
    <Card title="Queries">
      {[...groupBy(queries, ({ name }) => name)].map(([name, all]) => {
        const first = all[0] as TracedQuery;
        // A lookup is the same query for each value.
        const notes = [first.form && formatBatching(first), all.length > 1 && `the first of ${all.length}`];
        const summary = (
          <span class="lines">
            <span>{name}</span>
            <span class="muted small">{notes.filter(Boolean).join('; ')}</span>
          </span>
        );
        return (
          <Fold key={name} class="fold item" summary={summary}>
            {() => <Listing>{first.query.trim()}</Listing>}
          </Fold>
        );
      })}
    </Card>
  );
}

export function LeftOut({ triples }: { triples: OmittedTriple[] }): JSX.Element | null {
  if (triples.length === 0) return null;
  return (
    <Card title="Triples that the document does not show">
      {[...groupBy(triples, ({ reason }) => reason)].map(([reason, all]) => (
        <Fold
          key={reason}
          class="fold item"
          summary={
            <span>
              <Sentence text={REASONS[reason]} /> {counted(all.length, 'triple')}
            </span>
          }
        >
          {() => <Listing>{all.map(({ triple }) => triple).join('\n')}</Listing>}
        </Fold>
      ))}
    </Card>
  );
}
