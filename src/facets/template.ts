import { asError } from '../errors.js';
import type { Template } from '../templates/template.js';
import { parseJson } from '../util/parse-json.js';
import { type Facet, valueAt } from './facet.js';

/** The rendered text, or with `isJson` the value that it spells. */
export function templateFacet(name: string, template: Template, isJson: boolean): Facet {
  const path = name.split('.');
  const read = (text: string) =>
    isJson ? parseJson(text, template.file, 'template_invalid') : text.replace(/\n$/, '');
  if (!template.computesWithUri) read(template.example);
  return {
    name,
    outputs: [{ path, schema: { type: isJson ? 'json' : 'text' } }],
    run: async (keys) =>
      keys.map((key) => {
        try {
          return valueAt(path, read(template.render(key)));
        } catch (error) {
          return asError(error);
        }
      }),
  };
}
