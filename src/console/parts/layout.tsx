import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';

interface Titled {
  title: string;
  /** Stands at the other end of the title's line. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, badge, aside, children }: Titled & { badge?: ComponentChildren }): JSX.Element {
  useEffect(() => {
    document.title = `${title} · Index Orchestrator`;
  }, [title]);
  return (
    <div class="page">
      <div class="row spread">
        <div class="row">
          <h1>{title}</h1>
          {badge}
        </div>
        {aside && <div class="row">{aside}</div>}
      </div>
      {children}
    </div>
  );
}

export function Card({ title, aside, children }: Titled): JSX.Element {
  return (
    <section class="card">
      <div class="card-head row spread">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** Renders its content only once it is opened, so a long list of them costs little. */
export function Fold(props: {
  summary: ComponentChildren;
  class?: string;
  children: () => ComponentChildren;
}): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class={props.class ?? 'fold'} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{props.summary}</summary>
      {isOpen && <div class="folded">{props.children()}</div>}
    </details>
  );
}

export function Facts({ facts }: { facts: [name: string, value: ComponentChildren][] }): JSX.Element {
  return (
    <dl class="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Text that may scroll, and so has to take the keyboard's focus. */
export function Listing({ children }: { children: ComponentChildren }): JSX.Element {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard scrolls only what has the focus
  return <pre tabIndex={0}>{children}</pre>;
}
