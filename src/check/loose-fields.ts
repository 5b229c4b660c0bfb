import type { LooseField } from '../api.js';
import type { Position } from '../shapes/field.js';
import type { FieldModel } from '../shapes/model.js';

/** Shapes refer to each other, so a field that stands at many paths is named once, by the shortest. */
export function looseFieldsOf({ root }: FieldModel): LooseField[] {
  const loose: LooseField[] = [];
  // The map grows while it is walked, which makes the walk breadth-first.
  const prefixes = new Map<Position, string>([[root, '']]);
  for (const [{ fields }, prefix] of prefixes) {
    for (const { key, form, properties, child } of fields) {
      if (child && !prefixes.has(child)) prefixes.set(child, `${prefix}${key}.`);
      if (form.kind !== 'loose') continue;
      const hasForm = [...properties.values()].some((property) => property.form.kind !== 'loose');
      loose.push({ path: prefix + key, reason: hasForm ? 'shapes_disagree' : 'no_form' });
    }
  }
  return loose;
}
