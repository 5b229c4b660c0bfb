import type { Site } from '../config/site.js';
import type { FieldSchema, IndexSchema, ObjectSchema } from '../documents/schema.js';
import { OrchestratorError } from '../errors.js';
import type { Facet } from '../facets/facet.js';
import { facetsSchema } from '../facets/merge.js';
import { throwAll } from '../faults.js';
import { castForm } from '../shapes/adjust.js';
import type { Adjustment } from '../shapes/adjustments.js';
import { declare, declaredFields } from '../shapes/declared.js';
import type { FieldModel } from '../shapes/model.js';
import { schemaFields, schemaOfForm } from '../shapes/schema.js';
import { suggest } from '../util/text.js';

const OF_SHAPED_FIELDS = ['name', 'label', 'ancestors', 'nested'] as const;

/** The fields of an index as targets see them: the shaped ones, and those of the facets, each with where it is written. */
export function indexSchema(model: FieldModel, facets: Map<Facet, Site>): IndexSchema {
  const root: ObjectSchema = { type: 'object', fields: new Map(schemaFields(model)) };
  const clash = (facet: Facet, message: string): OrchestratorError =>
    new OrchestratorError(
      'config_invalid',
      message,
      'Rename one of the variables or facets.',
      facets.get(facet)?.place,
    );
  if (facets.size > 0) root.fields.set('facets', facetsSchema([...facets.keys()], clash));

  const faults: OrchestratorError[] = [];
  const declared = declaredFields(model, root, faults);
  const adjustFacet = (parent: FieldSchema, key: string, path: string, adjustment: Adjustment): void => {
    const { site, options, droppedBy, children } = adjustment;
    const fields = parent.type === 'object' ? parent.fields : new Map<string, FieldSchema>();
    let field = fields.get(key);
    if (!field) {
      const remedy = path === 'facets' ? 'Give the entity `facets`.' : suggest(key, [...fields.keys()], 'fields here');
      faults.push(site.error(`there is no field "${path}".`, remedy));
      return;
    }
    if (droppedBy.size > 0 || OF_SHAPED_FIELDS.some((option) => options[option])) {
      const remedy = 'Change the facet itself. Here it takes `as`, `facet`, `sort`, `suggest` and `mapping`.';
      faults.push(site.error("a facet's field cannot be dropped, renamed, labelled or nested.", remedy));
    }
    if (options.as) {
      const typed = schemaOfForm(castForm(options.as), []);
      const isOpen = field.type === 'json' || (field.type === 'scalar' && !/^(language_map|geo_)/.test(typed.type));
      const remedy = 'Remove `as`. For a language map, give the SPARQL facet `by_language: true`.';
      if (isOpen || field.type === 'unindexed') field = typed;
      else if (field.type !== typed.type) faults.push(site.at('as').error('this facet cannot take that form.', remedy));
      fields.set(key, field);
    }
    declare(declared, path, field, adjustment, faults);
    for (const [name, child] of children) adjustFacet(field, name, `${path}.${name}`, child);
  };
  const ofFacets = model.root.adjustment?.children.get('facets');
  if (ofFacets) adjustFacet(root, 'facets', 'facets', ofFacets);
  throwAll(faults);
  return { root, maxDepth: model.maxDepth, languages: model.languages, declared };
}
