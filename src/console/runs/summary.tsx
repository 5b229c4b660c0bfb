import type { JSX } from 'preact';
import type { Counts, Report, RunKind, RunStatus } from '../../index.js';
import { durationOf, formatDuration, progressOf } from '../../runs/progress.js';
import { capitalised, formatNumber } from '../format.js';
import { Badge, type Tone } from '../parts/states.js';
import { Table } from '../parts/table.js';
import { Time } from '../parts/text.js';
import { href } from '../route.js';

export const KINDS: Record<RunKind, string> = {
  'index-all': 'Update or rebuild',
  'index-one': 'Single update',
  changes: 'Changes',
  retry: 'Retry',
  verify: 'Verify',
  promote: 'Promote',
  rollback: 'Rollback',
};

const TONES: Record<RunStatus, Tone> = {
  queued: 'plain',
  running: 'busy',
  succeeded: 'good',
  partial: 'warn',
  failed: 'bad',
  cancelled: 'plain',
};

export function titleOf({ kind, options }: Report): string {
  const name = kind === 'index-all' ? (options.reset ? 'Rebuild' : 'Update') : options.repair ? 'Repair' : KINDS[kind];
  const of = options.entity ?? options.index;
  return `${name}${of ? ` of ${of}` : ''}${options.dryRun ? ' (dry run)' : options.limit ? ' (trial)' : ''}`;
}

export function tookOf(report: Report): string {
  return report.startedAt ? formatDuration(durationOf(report)) : '–';
}

export function StatusBadge({ report: { status, waiting } }: { report: Report }): JSX.Element {
  return waiting ? <Badge tone="warn">Paused</Badge> : <Badge tone={TONES[status]}>{capitalised(status)}</Badge>;
}

/** Without a total yet, it only shows that something goes on. */
export function ProgressBar({ report }: { report: Report }): JSX.Element {
  const { done, total } = progressOf(report);
  const percent = total > 0 ? Math.floor((100 * done) / total) : undefined;
  return (
    <span
      class={`bar ${percent === undefined ? 'endless' : ''}`}
      role="progressbar"
      aria-label="Progress"
      aria-valuenow={percent}
    >
      <span style={{ width: `${percent ?? 30}%` }} />
    </span>
  );
}

function Outcome({ counts: { selected: _, ...counts } }: { counts: Counts }): JSX.Element {
  const some = Object.entries(counts).filter(([, count]) => count > 0);
  if (some.length === 0) return <span class="muted">None</span>;
  return (
    <span class="outcome">
      {some.map(([name, count]) => (
        <span key={name} class={name === 'failed' ? 'bad-text' : undefined}>
          {formatNumber(count)} {name}
        </span>
      ))}
    </span>
  );
}

export function RunsTable({ reports }: { reports: Report[] }): JSX.Element {
  return (
    <Table
      class="runs"
      rows={reports}
      keyOf={({ id }) => id}
      columns={[
        { name: 'Run', cell: (report) => <a href={href(`runs/${report.id}`)}>{titleOf(report)}</a> },
        { name: 'Status', cell: (report) => <StatusBadge report={report} /> },
        {
          name: 'Documents',
          cell: (report) =>
            report.status === 'running' ? <ProgressBar report={report} /> : <Outcome counts={report.counts} />,
        },
        { name: 'Started', cell: ({ startedAt }) => (startedAt ? <Time at={startedAt} /> : '–') },
        { name: 'Took', cell: tookOf, isNumber: true },
      ]}
    />
  );
}
