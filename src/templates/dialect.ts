import type { SourceFile } from '../config/resources.js';

export type Variables = Record<string, unknown>;

/** Keeps values apart from the text around them until it is known where each one lands. */
export interface Slots {
  /** The text that stands for a value. */
  put(value: unknown): string;
  /** A text with its values back in it, unescaped. */
  restore(text: string): string;
  /** The URI is the placeholder, on which a template's computations may find nothing. */
  isTrial: boolean;
}

/** What a template language does for `Template`. */
export interface Dialect {
  /** The other files that it has read. */
  included?(): SourceFile[];
  render(variables: Variables, slots: Slots): string;
  /** Why the output depends on the URI by more than writing it, if it does. */
  readonly computesWithUri: string | undefined;
}
