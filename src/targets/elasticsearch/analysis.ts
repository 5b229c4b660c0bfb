import type { JsonObject } from '../../util/json.js';
import { tokensOf } from '../fold.js';

const DEFAULT_ANALYZER = 'index.analysis.analyzer.default';
/**
 * What that analyzer reads otherwise than `tokensOf`: it folds only whole Latin letters, drops the likes of ², keeps a
 * run of Korean or Thai in one token, and does not split at ' . : or _ after a letter.
 */
const READ_OTHERWISE =
  /[\u0300-\u052f\u0e00-\u0eff\u1100-\u11ff\u1780-\u17ff\u1f00-\u1fff\u2070-\u218f\u30a0-\u30ff\uac00-\ud7af\uff00-\uffef²³¹]|['’.:_](?:(?<=\p{L}.)[\p{L}\p{N}]|(?<=_)\p{L})/u;
/** Every document has dozens, and nobody looks for a part of a host name. */
const IRI = /^[a-z][a-z\d+.-]*:\/\/\S*$|^(?:urn|mailto):\S*$/i;
const NONE: string[] = [];

/** Adds a default analyzer that ignores accents, unless the user has chosen one. No mapping needs to name it. */
export function withFolding(settings: JsonObject): JsonObject {
  if (Object.keys(settings).some((key) => key.startsWith(`${DEFAULT_ANALYZER}.`))) return settings;
  return {
    [`${DEFAULT_ANALYZER}.type`]: 'custom',
    [`${DEFAULT_ANALYZER}.tokenizer`]: 'standard',
    [`${DEFAULT_ANALYZER}.filter`]: ['lowercase', 'asciifolding'],
    ...settings,
  };
}

/** Those words of a text that the analyzer would miss a spelling of, as the embedded index reads them. */
export function respelledWords(text: string): string[] {
  if (IRI.test(text) || !READ_OTHERWISE.test(text)) return NONE;
  return text.split(/\s+/).flatMap((word) => {
    if (!READ_OTHERWISE.test(word) || IRI.test(word)) return [];
    const spelling = tokensOf(word).join(' ');
    const plain = word.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/u)?.[0] ?? '';
    return spelling === plain ? [] : spelling;
  });
}
