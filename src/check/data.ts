/* Tries an entity on its store: what it selects, and what a few of its documents come to. */
import type { CheckedEntity } from '../api.js';
import type { Draft } from '../documents/document.js';
import { Timings } from '../documents/timings.js';
import type { Place } from '../errors.js';
import type { EntityCompiler } from '../pipeline/compile-entity.js';
import { type Built, Failed } from '../pipeline/entity.js';
import type { EntityQuery } from '../pipeline/entity-query.js';
import { isIri } from '../rdf/iri.js';
import type { FieldModel } from '../shapes/model.js';
import type { Selection } from '../sparql/selection.js';
import type { Store } from '../sparql/store.js';
import { placeAt, type Template } from '../templates/template.js';
import { groupBy } from '../util/collections.js';
import { isObject } from '../util/json.js';
import { constructedTerms } from './constructed.js';
import type { Findings } from './findings.js';
import { checkLookup } from './lookups.js';
import { misfitOf } from './misfits.js';
import { type NamedField, namedFieldsOf } from './named-fields.js';
import { whyNothingSelected } from './nothing-selected.js';
import { isInNamespaceOf, slipOf, type TermKind, termsOfQuery, termsOfShapes } from './terms.js';
import { Vocabulary } from './vocabulary.js';

const SAMPLE_SIZE = 20;
const MOST_COUNTED = 10_000;
const MOST_PAGES = 5;
const SHOWN_WARNINGS = 5;

export interface Trial {
  selected: NonNullable<CheckedEntity['selected']>;
  drafts: Draft[];
}

interface TrialOptions {
  /** Without it, only the selection and the terms are tried. */
  builds: boolean;
  mayBeEmpty: boolean;
  /** Those that may be asked. */
  stores: ReadonlySet<Store>;
  /** Missing if another entity of the index has a fault. */
  model?: FieldModel;
}

export async function tryEntity(
  compiler: EntityCompiler,
  { builds, mayBeEmpty, stores, model }: TrialOptions,
  findings: Findings,
): Promise<Trial> {
  const { config, site } = compiler.files;
  const entity = await compiler.entity();
  const { store, dataset } = entity.dependencies.queries.find(({ role }) => role === 'select') as EntityQuery;
  const vocabulary = new Vocabulary(store, config.graphs, dataset);
  const { keys, skipped, isExact } = await firstKeys(entity.selection);
  const selected = { count: keys.length, isExact };
  if (keys.length === 0) {
    const empty = {
      message: `The entity ${config.name} selects nothing, because its store is empty.`,
      remedy: 'Load the data, or check which dataset or files the store names.',
      place: site.at('store').place,
    };
    if (!(await vocabulary.isEmpty()))
      findings.fail(
        config.select ? 'query_invalid' : 'shape_invalid',
        await whyNothingSelected(compiler, vocabulary, skipped),
      );
    else if (mayBeEmpty) findings.warn('nothing_selected', empty);
    else findings.fail('config_invalid', empty);
    return { selected, drafts: [] };
  }
  const step = Math.ceil(keys.length / SAMPLE_SIZE);
  const sample = keys.filter((key, i) => i % step === 0 && isIri(key));
  if (sample.length === 0) return { selected, drafts: [] };
  const made = await constructedTerms(compiler.files, store, sample);
  const explained = await checkTerms(compiler, vocabulary, made, sample, findings);
  const results = builds ? await entity.build(sample, new Timings()) : [];
  reportFailures(compiler, sample, results, findings);
  const built = results.filter((result): result is Built => !(result instanceof Failed));
  const drafts = built.map(({ draft }) => draft);
  const fields = model ? namedFieldsOf(model.root) : [];
  if (built.length > 0) await checkDocuments(compiler, built, fields, explained, findings);
  // An entity has one query for each lookup of its index, in the same order.
  const queries = entity.dependencies.queries.filter(({ role }) => role === 'lookup');
  for (const [i, lookup] of (model?.lookups ?? []).entries()) {
    const query = queries[i] as EntityQuery;
    if (stores.has(query.store))
      await checkLookup(lookup, fields, drafts, new Vocabulary(query.store, config.graphs, query.dataset), findings);
  }
  return { selected, drafts };
}

async function firstKeys(selection: Selection): Promise<{ keys: string[]; skipped: number; isExact: boolean }> {
  let [keys, skipped, pages]: [string[], number, number] = [[], 0, 0];
  for await (const page of selection.pages()) {
    keys = keys.concat(page.keys);
    skipped += page.skipped;
    if (page.keys.length > 0 && (keys.length >= MOST_COUNTED || ++pages === MOST_PAGES))
      return { keys, skipped, isExact: false };
  }
  return { keys, skipped, isExact: true };
}

/** Reports the terms that the store lacks while it has one much like them. Gives the files that have one. */
async function checkTerms(
  compiler: EntityCompiler,
  vocabulary: Vocabulary,
  made: Record<TermKind, string[]>,
  sample: string[],
  findings: Findings,
): Promise<Set<Template | 'shapes'>> {
  const { files } = compiler;
  const facets = (await compiler.facets()).filter(
    (_, i) => (files.config.facets[i]?.store ?? files.config.store) === files.config.store,
  );
  const templates = [
    await files.ownSelect(),
    await files.ownConstruct(),
    ...facets.map(({ facet }) => facet.query?.template),
  ];
  const sources = [
    { source: 'shapes' as const, terms: termsOfShapes((await files.shapes()).graph) },
    ...templates.flatMap((source) => (source ? { source, terms: termsOfQuery(source) } : [])),
  ];
  const present = {
    class: await vocabulary.around('class', sample),
    property: await vocabulary.around('property', sample),
  };
  const explained = new Set<Template | 'shapes'>();
  for (const { source, terms } of sources) {
    const own = groupBy(terms, ({ iri }) => iri);
    for (const [iri, [term]] of own) {
      if (!term) continue;
      // Queries read the store, and shapes what the CONSTRUCT makes of it.
      const ofConstruct = source === 'shapes' ? made[term.kind] : [];
      const known = [...ofConstruct, ...present[term.kind]];
      if (known.includes(iri)) continue;
      // A CONSTRUCT that maps to this namespace need not make every term of it for the sample.
      const isMapped =
        source === 'shapes' && [...made.class, ...made.property].some((one) => isInNamespaceOf(term, one));
      // A file that has both terms means both.
      const slip = slipOf(
        term,
        known.filter((one) => !own.has(one) && (!isMapped || ofConstruct.includes(one) || isInNamespaceOf(term, one))),
      );
      if (!slip || (await vocabulary.has(term))) continue;
      explained.add(source);
      if (slip.isOfNamespace) findings.fail(source === 'shapes' ? 'shape_invalid' : 'query_invalid', slip);
      else findings.warn('unknown_term', slip);
    }
  }
  return explained;
}

/** One that fails among others is a matter of its data. */
function reportFailures(
  { files }: EntityCompiler,
  sample: string[],
  results: (Built | Failed)[],
  findings: Findings,
): void {
  const failures = results.filter((result) => result instanceof Failed);
  const [first] = failures;
  if (!first) return;
  const { code, message, remedy, file } = first.error;
  const count = `${failures.length} of ${sample.length} sampled documents of ${files.config.name}`;
  const failure = {
    message: `${count} cannot be built, first <${sample[results.indexOf(first)]}>: ${message}`,
    remedy,
    place: files.site.place,
  };
  if (failures.length < results.length) findings.warn('document_failed', failure);
  else if (file) findings.problems.push(first.error);
  else findings.fail(code, failure);
}

async function checkDocuments(
  compiler: EntityCompiler,
  built: Built[],
  fields: NamedField[],
  explained: Set<Template | 'shapes'>,
  findings: Findings,
): Promise<void> {
  const { config, site } = compiler.files;
  const sampled = `any of ${built.length} sampled URIs of ${config.name}`;
  const preview = `\`preview ${built[0]?.draft.key}\``;
  const startOf = (template: Template): Place => placeAt(template, template.example.search(/\b(SELECT|CONSTRUCT)\b/i));
  const construct = await compiler.files.ownConstruct();
  const isEmpty = built.every((one) => one.isEmpty);
  if (isEmpty && !explained.has(construct ?? 'shapes')) {
    findings.fail(construct ? 'query_invalid' : 'shape_invalid', {
      message: `The CONSTRUCT gives no triple about ${sampled}.`,
      remedy: `${construct ? 'Make <{{ uri }}> the subject of what it builds, and put what may be missing in OPTIONAL.' : 'Check the paths of the shape.'} ${preview} shows the query.`,
      place: construct ? startOf(construct) : site.at('shacl').place,
    });
  }
  for (const [i, { facet }] of (await compiler.facets()).entries()) {
    const template = facet.query?.template;
    const hasValue = built.some(({ draft }) => facet.outputs.some(({ path }) => holdsValue(draft.body.facets, path)));
    if (hasValue || (template && explained.has(template))) continue;
    findings.warn('empty_facet', {
      message: `The facet ${facet.name} gives no value for ${sampled}.`,
      remedy: `Unless its values are rare, check its terms, the direction of its links and its variables. ${preview} shows the query.`,
      place: template ? startOf(template) : site.at('facets', i).place,
    });
  }
  // Data does not fit a shape that has a slip, which is reported already.
  if (isEmpty || findings.concernAny((await compiler.files.shapes()).graph.files)) return;
  const warnings = built.flatMap(({ draft, warnings }) => warnings.map((one) => ({ ...one, draft })));
  for (const [message, [first, ...others]] of [...groupBy(warnings, (one) => one.message)].slice(0, SHOWN_WARNINGS)) {
    if (!first) continue;
    const isShapeless = first.code === 'no_shape';
    const cure = isShapeless
      ? 'Add sh:targetClass for its type, or name a `shape` on the entity'
      : 'Correct the shapes, the queries or the data';
    const told = misfitOf(first, first.draft, fields) ?? { message, remedy: `${cure}.`, place: site.at('shacl').place };
    const found = {
      message: `In ${config.name}: ${told.message}`,
      remedy: `${told.remedy} \`preview ${first.draft.key}\` shows a case.`,
      place: told.place,
    };
    if (isShapeless && others.length + 1 === built.length) findings.fail('shape_invalid', found);
    else findings.warn(first.code, found);
  }
}

function holdsValue(value: unknown, [key, ...rest]: string[]): boolean {
  if (key !== undefined) return isObject(value) && holdsValue(value[key], rest);
  return value !== undefined && !(Array.isArray(value) && value.length === 0);
}
