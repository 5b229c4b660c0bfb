import type { ComponentChildren, JSX } from 'preact';
import type { Trouble } from '../client.js';
import type { Data } from '../data.js';
import { Icon, type IconName } from './icon.js';
import { Sentence } from './text.js';

export type Tone = 'good' | 'warn' | 'bad' | 'busy' | 'plain';

export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): JSX.Element {
  return <span class={`badge dot ${tone}`}>{children}</span>;
}

export function Note(props: { tone: Tone; isAlert?: boolean; children: ComponentChildren }): JSX.Element {
  return (
    <div class={`note ${props.tone}`} role={props.isAlert ? 'alert' : undefined}>
      <Icon name={props.tone === 'good' ? 'good' : 'bad'} />
      <div>{props.children}</div>
    </div>
  );
}

export function TroubleNote({ trouble, children }: { trouble: Trouble; children?: ComponentChildren }): JSX.Element {
  return (
    <Note tone="bad" isAlert>
      <p class="strong">
        <Sentence text={trouble.message} />
      </p>
      <p>
        <Sentence text={trouble.remedy} /> {children}
      </p>
    </Note>
  );
}

export function Empty(props: { icon: IconName; title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <Icon name={props.icon} />
      <p class="strong">{props.title}</p>
      {props.children && <div class="muted">{props.children}</div>}
    </div>
  );
}

/** Shows an answer, or that it is on its way, or why there is none. */
export function Loaded<T>({ data, children }: { data: Data<T>; children(value: T): ComponentChildren }): JSX.Element {
  const { value, trouble, isLoading, reload } = data;
  return (
    <>
      {trouble && (
        <TroubleNote trouble={trouble}>
          {value !== undefined && 'What is shown may be out of date. '}
          <button type="button" class="link" onClick={reload}>
            Try again
          </button>
        </TroubleNote>
      )}
      {value !== undefined && children(value)}
      {value === undefined && isLoading && (
        <div class="loading" role="status">
          <span class="hidden">Loading</span>
        </div>
      )}
    </>
  );
}
