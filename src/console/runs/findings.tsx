import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Cause, Difference, Failure, FailureRecord, Report } from '../../index.js';
import { type Query, withQuery } from '../client.js';
import { POLL_MS, useData } from '../data.js';
import { formatNumber } from '../format.js';
import { Card, Fold, Listing } from '../parts/layout.js';
import { Pager } from '../parts/pager.js';
import { Badge, Loaded } from '../parts/states.js';
import { Key, Sentence } from '../parts/text.js';
import { useSession } from '../session.js';

const PAGE_SIZE = 20;

interface PagedProps<Item> {
  report: Report;
  list: 'failures' | 'differences';
  query?: Query;
  count: number;
  children(item: Item): ComponentChildren;
}

function Paged<Item extends { key: string }>({ report, list, query, count, children }: PagedProps<Item>): JSX.Element {
  const [page, setPage] = useState(1);
  const path = withQuery(`runs/${report.id}/${list}`, { ...query, offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE });
  const data = useData<Item[]>(path, report.finishedAt ? undefined : POLL_MS);
  return (
    <>
      <Loaded data={data}>
        {(items) => (
          <ul class="items" aria-busy={data.isLoading}>
            {items.map((item, i) => (
              <li key={`${i} ${item.key}`}>{children(item)}</li>
            ))}
          </ul>
        )}
      </Loaded>
      <Pager page={page} last={Math.ceil(count / PAGE_SIZE)} onChange={setPage} />
    </>
  );
}

function Detail({ id }: { id: string }): JSX.Element {
  return (
    <Loaded data={useData<FailureRecord>(`failures/${encodeURIComponent(id)}`)}>
      {({ message, detail }) => <Listing>{detail ?? message}</Listing>}
    </Loaded>
  );
}

function CauseItem({ report, cause }: { report: Report; cause: Cause }): JSX.Element {
  const { isAdmin } = useSession();
  const { id, count, message, remedy, entity, step, code } = cause;
  const summary = (
    <span class="counted">
      <span class="badge bad">{formatNumber(count)}</span>
      <span class="lines">
        <span class="strong">
          <Sentence text={message} />
        </span>
        <span>
          <Sentence text={remedy} />
        </span>
        <span class="muted small">
          {entity} · at {step} · {code}
        </span>
      </span>
    </span>
  );
  return (
    <Fold class="fold item" summary={summary}>
      {() => (
        <Paged<Failure> report={report} list="failures" query={{ cause: id }} count={count}>
          {(failure) => (
            <>
              <Key uri={failure.key} entity={failure.entity} />
              {failure.message !== message && <p class="small">{failure.message}</p>}
              {isAdmin ? (
                <Fold class="fold small muted" summary={`Failure ${failure.id}`}>
                  {() => <Detail id={failure.id} />}
                </Fold>
              ) : (
                <p class="small muted">Failure {failure.id}</p>
              )}
            </>
          )}
        </Paged>
      )}
    </Fold>
  );
}

export function Failures({ report }: { report: Report }): JSX.Element | null {
  if (report.causes.length === 0) return null;
  return (
    <Card title="Failures by cause">
      {report.causes.map((cause) => (
        <CauseItem key={cause.id} report={report} cause={cause} />
      ))}
    </Card>
  );
}

export function Differences({ report }: { report: Report }): JSX.Element | null {
  const { missing = 0, stale = 0, orphaned = 0, foreign = 0 } = report.counts;
  const count = missing + stale + orphaned + foreign;
  if (count === 0) return null;
  return (
    <Card title="Differences from the store">
      <Paged<Difference> report={report} list="differences" count={count}>
        {({ kind, key, entity, fields = [] }) => (
          <div class="counted">
            <Badge tone={kind === 'foreign' ? 'plain' : 'warn'}>{kind}</Badge>
            <div>
              <Key uri={key} entity={entity} />
              <p class="muted small">{fields.join(', ')}</p>
            </div>
          </div>
        )}
      </Paged>
    </Card>
  );
}
