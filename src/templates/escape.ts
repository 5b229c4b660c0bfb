import { isIri } from '../rdf/iri.js';

/** The language of a template's output. */
export type Syntax = 'sparql' | 'json' | 'text';

/** Where in that output a value lands. `code` is outside any IRI, string or comment. */
export type Landing = 'iri' | 'string' | 'json_string' | 'comment' | 'code' | 'json_code' | 'text';

/** Stands for a value in rendered text until it is escaped. A noncharacter, which no legal IRI holds. */
export const SLOT = '\ufdd0';

/** SPARQL's tokens that may hold any punctuation: comments, strings, IRIs and escapes in prefixed names. */
export const SPARQL_QUOTED =
  /#[^\n\r]*|"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"\n\r])*"|'(?:\\.|[^\\'\n\r])*'|<[^<>"{}|^`\\\s]*>|\\./gs;
const JSON_STRING = /"(?:\\.|[^\\"])*"/gs;

/** The landing of each slot in a text, in order. */
export function landings(text: string, syntax: Syntax): Landing[] {
  const slots = [...text.matchAll(new RegExp(SLOT, 'g'))].map(({ index }) => index);
  if (syntax === 'text') return slots.map(() => 'text');
  const tokens = [...text.matchAll(syntax === 'json' ? JSON_STRING : SPARQL_QUOTED)];
  return slots.map((slot) => {
    const first = tokens.find(({ index, 0: token }) => index <= slot && slot < index + token.length)?.[0][0];
    if (syntax === 'json') return first ? 'json_string' : 'json_code';
    if (first === '<') return 'iri';
    if (first === '#') return 'comment';
    return first === '"' || first === "'" ? 'string' : 'code';
  });
}

/** Throws where no escape can make the value plain data. */
export function escapeValue(value: unknown, landing: Landing): string {
  if (landing === 'json_code') return JSON.stringify(value);
  const text = String(value);
  switch (landing) {
    case 'iri':
      return text.replace(/[<>"{}|^`\\ \p{Cc}]/gu, encodeURIComponent);
    case 'string':
      return text.replace(/[\\"'\n\r]/g, (found) => `\\${found === '\n' ? 'n' : found === '\r' ? 'r' : found}`);
    case 'json_string':
      return JSON.stringify(text).slice(1, -1);
    case 'comment':
      return text.replace(/[\n\r]/g, ' ');
    case 'code':
      if (/^[?$]?[\p{L}\p{N}_.:-]*$/u.test(text)) return text;
      throw new Error(`${isIri(text) ? 'an IRI' : 'a value'} stands outside <…> and quotes`);
    case 'text':
      return text;
  }
}
