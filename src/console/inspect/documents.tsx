import type { JSX } from 'preact';
import type { IndexExplanation, Json, JsonObject } from '../../index.js';
import { lacking } from '../../inspect/wording.js';
import { formatNumber } from '../format.js';
import { DocumentListing } from '../parts/json.js';
import { Card } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { Table } from '../parts/table.js';

const SHOWN_VALUES = 10;

function Values({ values, as: Tag }: { values: Set<Json>; as: 'ins' | 'del' }): JSX.Element {
  if (values.size === 0) return <span class="muted">–</span>;
  return (
    <>
      {[...values].slice(0, SHOWN_VALUES).map((value, i) => (
        <Tag key={i} class="line">
          {String(value)}
        </Tag>
      ))}
      {values.size > SHOWN_VALUES && <span class="muted">and {formatNumber(values.size - SHOWN_VALUES)} more</span>}
    </>
  );
}

/** The live document beside the one that the store gives now, and what differs. */
export function Documents({ index, built }: { index: IndexExplanation; built: JsonObject | null }): JSX.Element {
  const changes = index.differences.map(({ path, built, stored }) => ({
    path,
    del: new Set(lacking(stored, built)),
    ins: new Set(lacking(built, stored)),
  }));
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const listing = (document: JsonObject, as: 'ins' | 'del'): JSX.Element => (
    <DocumentListing
      document={document}
      marks={{ as, has: (path, value) => byPath.get(path)?.[as].has(value) ?? false }}
    />
  );
  return (
    <>
      {changes.length > 0 && (
        <Card title="Differences">
          <Table
            rows={changes}
            keyOf={({ path }) => path}
            columns={[
              { name: 'Field', cell: ({ path }) => <code>{path}</code> },
              { name: 'Only in the live document', cell: ({ del }) => <Values values={del} as="del" /> },
              { name: 'Only in the preview', cell: ({ ins }) => <Values values={ins} as="ins" /> },
            ]}
          />
        </Card>
      )}
      <div class="columns">
        <Card title="Live document" aside={<span class="muted">What a search finds</span>}>
          {index.live ? listing(index.live, 'del') : <Empty icon="document" title="Not in the index" />}
        </Card>
        <Card
          title="Preview"
          aside={
            <span class="muted">
              {index.selected ? 'Built from the store just now' : 'As it would be, if selected'}
            </span>
          }
        >
          {built ? listing(built, 'ins') : <Empty icon="document" title="It cannot be built" />}
        </Card>
      </div>
    </>
  );
}
