/* Tries the `label` and `ancestors` of fields, which give nothing and no error for a wrong property. */
import type { Site } from '../config/site.js';
import type { Draft } from '../documents/document.js';
import { isIri } from '../rdf/iri.js';
import type { Lookup } from '../shapes/adjustments.js';
import { distinct } from '../util/collections.js';
import { isObject, type JsonObject } from '../util/json.js';
import type { Findings } from './findings.js';
import { type NamedField, valuesOf } from './named-fields.js';
import { slipOf, termsOfPaths, type UsedTerm } from './terms.js';
import type { Vocabulary } from './vocabulary.js';

const MOST_ASKED = 20;
const SHOWN_PROPERTIES = 5;

/** `vocabulary` is that of the lookup's store. Without `drafts`, only slips are found. */
export async function checkLookup(
  lookup: Lookup,
  all: NamedField[],
  drafts: Draft[],
  vocabulary: Vocabulary,
  findings: Findings,
): Promise<void> {
  const fields = all.filter(({ adjustment }) => adjustment.lookup === lookup);
  for (const field of fields) {
    // A lookup that several fields share knows only the site of the first.
    const site: Site = fields.length > 1 ? field.adjustment.site : lookup.site;
    const resources = drafts.flatMap((draft) => valuesOf(field, draft)).filter(isResource);
    const uris = distinct(resources.map((one) => String(one['@id'] ?? '')).filter(isIri)).slice(0, MOST_ASKED);
    const noneHas = (key: string): boolean => resources.length > 0 && resources.every((one) => !one[key]);
    const sampled = `No value of ${field.path} in the sampled documents of ${drafts[0]?.entity}`;

    const label = await tryTerms(termsOfPaths(lookup.label, site.at('label')), uris, vocabulary, findings);
    if (lookup.label.length > 0 && label !== 'slip' && noneHas('label')) {
      const others = uris.length > 0 ? await vocabulary.withLiterals(uris, SHOWN_PROPERTIES) : [];
      findings.warn('empty_lookup', {
        message: `${sampled} gets a label.`,
        remedy:
          others.length > 0
            ? `Name a property that the values have, such as <${others.join('>, <')}>.`
            : 'Load the labels, or name the `store` or `graphs` that have them. Those of blank nodes must be in the CONSTRUCT.',
        place: site.at('label').place,
      });
    }
    if (!lookup.ancestors) continue;
    const ancestors = await tryTerms(
      termsOfPaths([lookup.ancestors], site.at('ancestors')),
      uris,
      vocabulary,
      findings,
    );
    // Values may well be at the top of their hierarchy, so it takes a missing property too.
    if (ancestors === 'missing' && noneHas('parents')) {
      findings.warn('empty_lookup', {
        message: `${sampled} has a parent, and the data lacks a property of \`ancestors\`.`,
        remedy: 'Name the way from a value to its parents, such as ^skos:narrower, or the `store` that has it.',
        place: site.at('ancestors').place,
      });
    }
  }
}

/** A literal is its own label. */
function isResource(value: unknown): value is JsonObject {
  return isObject(value) && !('@value' in value) && !('@list' in value);
}

/** Warns of each slip among the terms of an option, and tells the worst that it found. */
async function tryTerms(
  terms: UsedTerm[],
  uris: string[],
  vocabulary: Vocabulary,
  findings: Findings,
): Promise<'present' | 'missing' | 'slip'> {
  const missing: UsedTerm[] = [];
  for (const term of terms) if (!(await vocabulary.has(term))) missing.push(term);
  if (missing.length === 0) return 'present';
  const known = [
    ...(uris.length > 0 ? await vocabulary.around('property', uris) : []),
    ...(await vocabulary.all('property')),
  ];
  // An option that has both terms means both.
  const others = known.filter((one) => !terms.some(({ iri }) => iri === one));
  const slips = missing.flatMap((term) => slipOf(term, others) ?? []);
  for (const slip of slips) findings.warn('unknown_term', slip);
  return slips.length > 0 ? 'slip' : 'missing';
}
