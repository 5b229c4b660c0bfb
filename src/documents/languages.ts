import type { Json, JsonObject } from '../util/json.js';
import { sortedScalars } from './values.js';

/** The key of untagged text in a language map. */
export const NO_LANGUAGE = '@none';

/** The longest of the listed languages that a lower-case tag starts with (RFC 4647 lookup), or else the tag itself. */
export function filedUnder(tag: string, languages: readonly string[]): string {
  for (let end = languages.length > 0 ? tag.length : 0; end > 0; end = tag.lastIndexOf('-', end - 1)) {
    const start = tag.slice(0, end);
    if (languages.includes(start)) return start;
  }
  return tag;
}

/**
 * Of the sorted tags that a text exists in, the one for a reader of `wanted`: that language, the listed ones in order,
 * untagged text, English, and then the first. A regional form will do for its language.
 */
export function fallBack(tags: readonly string[], wanted: string, languages: readonly string[]): string | undefined {
  for (const language of [wanted, ...languages, NO_LANGUAGE, 'en']) {
    const found = tags.find((tag) => tag === language || tag.startsWith(`${language}-`));
    if (found) return found;
  }
  return tags[0];
}

/** Gathers tagged texts into a language map. */
export class LanguageMap {
  private readonly tags: string[] = [];
  private readonly texts: string[][] = [];

  add(tag: string, text: string): void {
    const known = this.texts[this.tags.indexOf(tag)];
    if (known) known.push(text);
    else this.texts[this.tags.push(tag) - 1] = [text];
  }

  /**
   * `arrange` orders the texts of one tag. Those of a listed language come before those that are filed under it.
   * With `isSingle`, a lone text stands without an array.
   */
  toJson(
    languages: readonly string[],
    isSingle: boolean,
    arrange: (texts: string[]) => string[] = sortedScalars,
  ): JsonObject | undefined {
    if (this.tags.length === 0) return undefined;
    const map: Record<string, Json> = {};
    for (const tag of sortedScalars(this.tags)) {
      const language = filedUnder(tag, languages);
      let texts: Json[] = arrange(this.texts[this.tags.indexOf(tag)] ?? []);
      if (Object.hasOwn(map, language)) texts = [...new Set([map[language] as Json, texts].flat())];
      map[language] = isSingle && texts.length === 1 ? (texts[0] as Json) : texts;
    }
    return map;
  }
}
