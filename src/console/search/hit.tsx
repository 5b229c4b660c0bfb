import type { JSX } from 'preact';
import { type Prose, proseOf } from '../../documents/prose.js';
import type { FacetInfo, Json, SearchHit } from '../../index.js';
import { jsonAt } from '../../targets/columns/column.js';
import { distinct } from '../../util/collections.js';
import { isObject } from '../../util/json.js';
import { fieldName, shortName } from '../format.js';
import { DocumentListing } from '../parts/json.js';
import { Fold } from '../parts/layout.js';
import { Key, WebLink } from '../parts/text.js';
import { useSession } from '../session.js';
import { labelOf } from './labels.js';
import type { Matcher } from './matches.js';

const [TITLE_LENGTH, SNIPPET_LENGTH] = [160, 240];
const SHOWN_VALUES = 3;
const SUMMARY_KEY = /^[^.]*(description|abstract|summary|definition|comment|note)$/i;

function Marked({ prose, matcher, length }: { prose: Prose; matcher: Matcher; length: number }): JSX.Element {
  const text = matcher.excerpt(prose.text, length);
  const spans = matcher.spans(text);
  return (
    <span dir="auto">
      {spans.flatMap(([start, end], i) => [
        text.slice(spans[i - 1]?.[1] ?? 0, start),
        <mark key={start}>{text.slice(start, end)}</mark>,
      ])}
      {text.slice(spans.at(-1)?.[1] ?? 0)}
    </span>
  );
}

/** The summary, unless another text does more to show why this is a hit. */
function snippetOf([title, ...others]: Prose[], matcher: Matcher): Prose | undefined {
  const summary = others.find(({ path }) => SUMMARY_KEY.test(path));
  let [best, most] = [summary, Math.max(matcher.count(title?.text ?? ''), matcher.count(summary?.text ?? ''))];
  for (const other of others) {
    const count = matcher.count(other.text);
    if (count > most) [best, most] = [other, count];
  }
  return best;
}

function valuesOf(document: Json, { field, type }: FacetInfo, languages: string[]): string {
  const all = jsonAt(document, field).map((value) => {
    const name = labelOf(value, languages) ?? shortName(String(isObject(value) ? (value['@id'] ?? '') : value));
    return type === 'date' ? name.replace(/T.*/, '') : name;
  });
  const names = distinct(all);
  const more = names.length > SHOWN_VALUES ? ` +${names.length - SHOWN_VALUES}` : '';
  return names.slice(0, SHOWN_VALUES).join(', ') + more;
}

export function Hit({ hit, matcher, language }: { hit: SearchHit; matcher: Matcher; language: string }): JSX.Element {
  const { entities } = useSession();
  const { id, entity, document } = hit;
  const info = entities.find(({ name }) => name === entity);
  const uri = typeof document['@id'] === 'string' ? document['@id'] : id;
  const languages = [language, ...(info?.languages ?? [])];
  const prose = proseOf(document, languages);
  const snippet = snippetOf(prose, matcher);
  const facts = (info?.facets ?? []).flatMap((facet) => {
    const values = valuesOf(document, facet, languages);
    return values ? { name: fieldName(facet.field), values } : [];
  });
  return (
    <li class="hit">
      <div class="row spread">
        <h2>
          <Marked prose={prose[0] ?? { path: '', text: shortName(uri) }} matcher={matcher} length={TITLE_LENGTH} />
        </h2>
        {entities.length > 1 && entity && (
          <span class="badge" title={entity}>
            <span class="cut">{entity}</span>
          </span>
        )}
      </div>
      <p class="address">
        <Key uri={uri} entity={entity} />
        <WebLink uri={uri} />
      </p>
      {snippet && (
        <p>
          {!SUMMARY_KEY.test(snippet.path) && (
            <span class="muted">
              {fieldName(snippet.path.replace(/\.\w*(label|name|title)$/i, ''))}
              {snippet.language && ` (${snippet.language})`}:{' '}
            </span>
          )}
          <Marked prose={snippet} matcher={matcher} length={SNIPPET_LENGTH} />
        </p>
      )}
      <p class="tags small">
        {facts.map(({ name, values }) => (
          <span key={name} class="cut" title={values}>
            <span class="muted">{name}</span> <bdi>{values}</bdi>
          </span>
        ))}
      </p>
      <Fold class="fold small muted" summary="Document">
        {() => <DocumentListing document={document} />}
      </Fold>
    </li>
  );
}
