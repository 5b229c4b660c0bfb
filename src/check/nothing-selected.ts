import type { Place } from '../errors.js';
import type { EntityCompiler } from '../pipeline/compile-entity.js';
import type { Triple } from '../rdf/terms.js';
import { RDFS } from '../rdf/vocabulary.js';
import { placeAt } from '../templates/template.js';
import type { Diagnosis } from './findings.js';
import { namesakesOf, slipOf, termsOfQuery, termsOfShapes, type UsedTerm } from './terms.js';
import type { Vocabulary } from './vocabulary.js';

const SHOWN_TERMS = 8;

const listed = (iris: string[]): string =>
  `<${iris.slice(0, SHOWN_TERMS).join('>, <')}>${iris.length > SHOWN_TERMS ? ' and more' : ''}`;

/** The likely cause of a select that gives no URI. `skipped` counts the other values that it gives. */
export async function whyNothingSelected(
  compiler: EntityCompiler,
  vocabulary: Vocabulary,
  skipped: number,
): Promise<Diagnosis> {
  const { config, site } = compiler.files;
  const select = await compiler.selectTemplate();
  const start = config.select ? placeAt(select, select.example.search(/\bSELECT\b/i)) : site.at('shape').place;
  const found = await (skipped > 0 ? undefined : whyTermMissing(compiler, vocabulary));
  const { message, remedy, place } =
    found ??
    (skipped > 0
      ? {
          message: `?${config.select_query_param} is only ever a literal or a blank node.`,
          remedy: 'Select the resource itself. A document needs an IRI.',
          place: start,
        }
      : {
          message: 'No resource meets all of the select.',
          remedy: `Check that its patterns bind ?${config.select_query_param}. \`explain URI\` names the one that a resource fails.`,
          place: start,
        });
  return { message: `The entity ${config.name} selects nothing. ${message}`, remedy, place };
}

async function whyTermMissing(compiler: EntityCompiler, vocabulary: Vocabulary): Promise<Diagnosis | undefined> {
  const { config, site } = compiler.files;
  let fallback: Diagnosis | undefined;
  for (const term of await requiredTerms(compiler)) {
    if (await vocabulary.has(term)) continue;
    const { iri, kind } = term;
    const graphs = await vocabulary.graphsWith(term, SHOWN_TERMS + 1);
    if (graphs.length > 0) {
      const unseen = config.graphs ? 'in none of its `graphs`, but in' : 'only in named graphs that it does not see:';
      const list =
        graphs.length > SHOWN_TERMS ? 'all that it should see under `graphs`' : `\`graphs: [${graphs.join(', ')}]\``;
      const otherwise = config.graphs ? '' : ", or make the store's default graph the union of its graphs";
      return {
        message: `The ${kind} <${iri}> is ${unseen} ${listed(graphs)}.`,
        remedy: `Give the entity ${list}${otherwise}. A FROM in a query narrows them further.`,
        place: site.at('graphs').place,
      };
    }
    const known = await vocabulary.all(kind);
    const slip = slipOf(term, known);
    if (slip) return slip;
    const namesakes = namesakesOf(term, known);
    const others = known.length > 0 ? `, or use one that it has: ${listed(known)}` : '';
    fallback ??= {
      message: `The data has no ${kind === 'class' ? 'instance of' : 'property'} <${iri}>.`,
      remedy: namesakes.length > 0 ? `Did you mean ${listed(namesakes)}?` : `Load the data${others}.`,
      place: term.place(),
    };
  }
  return fallback;
}

/** Those of a generated select are traced to the targets in the shapes. */
async function requiredTerms({ files, selectTemplate }: EntityCompiler): Promise<UsedTerm[]> {
  const terms = termsOfQuery(await selectTemplate(), true);
  if (files.config.select) return terms;
  const { graph } = await files.shapes();
  const isTarget = ({ predicate }: Triple): boolean => /#target\w+$/.test(predicate.id);
  const targets = termsOfShapes(graph, graph.triples.filter(isTarget));
  const place = (): Place => files.site.at('shacl').place;
  return terms
    .filter(({ iri }) => iri !== `${RDFS}subClassOf`)
    .map((term) => targets.find(({ iri }) => iri === term.iri) ?? { ...term, place, placeOfNamespace: place });
}
