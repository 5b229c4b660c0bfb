import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useSession } from '../session.js';
import { TroubleNote } from './states.js';
import { useTask } from './task.js';

interface DialogProps {
  title: string;
  /** On the button that goes ahead. */
  verb: string;
  isDangerous?: boolean;
  onConfirm(): Promise<unknown>;
  children: ComponentChildren;
}

export interface Closable {
  onClose(): void;
}

/** Asks before it acts, and stays open with the reason if that fails. */
export function Dialog({
  title,
  verb,
  isDangerous,
  onConfirm,
  onClose,
  children,
}: DialogProps & Closable): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const close = (): void => dialog.current?.close();
  const task = useTask(() => onConfirm().then(close));
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <form class="stack" onSubmit={task.submit}>
        <h2 id={id}>{title}</h2>
        {children}
        {task.trouble && <TroubleNote trouble={task.trouble} />}
        <div class="row end">
          <button type="button" onClick={close}>
            Go back
          </button>
          <button type="submit" class={isDangerous ? 'danger' : 'primary'} aria-busy={task.isBusy}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}

interface ActionProps {
  label: ComponentChildren;
  class?: string;
  children(closable: Closable): JSX.Element;
}

/** A button that opens a dialog, for whoever may change things. */
export function Action({ label, class: look, children }: ActionProps): JSX.Element | null {
  const [isOpen, setOpen] = useState(false);
  if (!useSession().isAdmin) return null;
  return (
    <>
      <button type="button" class={look} aria-haspopup="dialog" onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && children({ onClose: () => setOpen(false) })}
    </>
  );
}

export function Tick(props: {
  checked: boolean;
  onChange(checked: boolean): void;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <label class="tick">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={({ currentTarget }) => props.onChange(currentTarget.checked)}
      />
      <span>{props.children}</span>
    </label>
  );
}
