import type { JSX } from 'preact';
import type { CountedWarning, Warning } from '../../index.js';
import { formatNumber } from '../format.js';
import { Card } from './layout.js';
import { Key, Sentence } from './text.js';

export function Warnings({ warnings }: { warnings: (Warning & Partial<CountedWarning>)[] }): JSX.Element | null {
  if (warnings.length === 0) return null;
  return (
    <Card title="Warnings">
      <ul class="items">
        {warnings
          .toSorted((a, b) => (b.count ?? 0) - (a.count ?? 0))
          .map(({ message, detail, count, entity, key }, i) => (
            <li key={i} class="counted">
              {count !== undefined && <span class="badge warn">{formatNumber(count)}</span>}
              <div>
                <p>
                  <Sentence text={message} />
                </p>
                <p class="muted small">
                  {key && (
                    <>
                      First in <Key uri={key} entity={entity} />{' '}
                    </>
                  )}
                  {detail}
                </p>
              </div>
            </li>
          ))}
      </ul>
    </Card>
  );
}
