import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { formatAgo } from '../format.js';
import { href } from '../route.js';
import { useSession } from '../session.js';
import { Icon } from './icon.js';

const TICK_MS = 30_000;

/** A message, with what stands between backticks as code. */
export function Sentence({ text }: { text: string }): JSX.Element {
  return <>{text.split(/`([^`]+)`/).map((part, i) => (i % 2 === 1 ? <code key={i}>{part}</code> : part))}</>;
}

export function Time({ at }: { at: string }): JSX.Element {
  // A page that asks nothing more would say "just now" for ever.
  const [, setNow] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {formatAgo(at)}
    </time>
  );
}

/** A key, which leads to its inspection for whoever may see that. */
export function Key({ uri, entity }: { uri: string; entity?: string }): JSX.Element {
  if (!useSession().isAdmin) return <span class="iri">{uri}</span>;
  return (
    <a class="iri" href={href('inspect', { uri, entity })}>
      {uri}
    </a>
  );
}

/** The one place where data becomes the target of a link, and only if it is a web address. */
export function WebLink({ uri }: { uri: string }): JSX.Element | null {
  if (!/^https?:\/\//i.test(uri)) return null;
  return (
    <a class="outside" href={uri} target="_blank" rel="noreferrer" aria-label="Open this address in a new tab">
      <Icon name="outside" />
    </a>
  );
}
