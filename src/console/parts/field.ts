import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

type Field = RefObject<HTMLInputElement | null>;

/** Sets a field's text only when that changes. A bound value would wipe what is being typed whenever an answer comes. */
export function useText(text: string | undefined): Field {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (field.current && text !== undefined && field.current.value !== text) field.current.value = text;
  }, [text]);
  return field;
}

/** For the field that a page is there for. On a touch screen the keyboard would cover the page. */
export function useFocused(field: Field): Field {
  useLayoutEffect(() => {
    if (matchMedia('(pointer: fine)').matches) field.current?.focus({ preventScroll: true });
  }, []);
  return field;
}
