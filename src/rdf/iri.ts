import { OrchestratorError } from '../errors.js';
import { excerpt } from '../util/text.js';

const MAX_IRI_LENGTH = 8192;

// RFC 3987, less the grammar of the host. Nothing here can end an IRI or a double-quoted string in SPARQL or JSON.
const CHARACTER = String.raw`(?:[\w.~!$&'()*+,;=:@/?-]|%[0-9A-Fa-f]{2}|[^\0-\x9f\p{Cs}\p{NChar}\ufff0-\uffff])`;
const IP_LITERAL = String.raw`(?://\[[\w:.]+\])?`;
const IRI = new RegExp(`^[A-Za-z][A-Za-z0-9+.-]*:${IP_LITERAL}${CHARACTER}*(?:#${CHARACTER}*)?$`, 'u');

export function isIri(text: string): boolean {
  return text.length <= MAX_IRI_LENGTH && IRI.test(text);
}

export function invalidIri(text: string): OrchestratorError {
  return new OrchestratorError(
    'uri_invalid',
    `${JSON.stringify(excerpt(text, 200))} is not a legal IRI.`,
    `Give an absolute IRI of at most ${MAX_IRI_LENGTH} characters, and percent-encode spaces and any of <>"{}|\\^\`[]%.`,
  );
}

/** Splits after the last `#`, `/` or `:` that has something behind it. */
export function splitIri(iri: string): { namespace: string; local: string } {
  const [, namespace = '', local = iri] = /^(.*[#/:])([^#/:]+)[#/:]*$/.exec(iri) ?? [];
  return { namespace, local };
}
