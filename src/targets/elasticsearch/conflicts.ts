/* Foresees, without a write, whether the server will refuse to bring a live mapping up to a blueprint. */
import { isDeepStrictEqual } from 'node:util';
import type { IndexState } from './api.js';
import { type Blueprint, fieldLimitOf } from './blueprint.js';
import { countFields, isObjectMapping, joinPath, type Mapping, propertyOf } from './fields.js';
import { metaOf } from './meta.js';

const ANALYSIS_NAMES = { analyzer: 'analyzer', search_analyzer: 'analyzer', normalizer: 'normalizer' };

/** The parameters that no update can change, with the values that the server leaves out when it shows a mapping. */
function fixedParameters({ type }: Mapping): Record<string, unknown> {
  const isText = type === 'text';
  return {
    index: true,
    store: false,
    doc_values: !isText,
    analyzer: 'default',
    normalizer: undefined,
    format: type === 'date' ? 'strict_date_optional_time||epoch_millis' : undefined,
    locale: undefined,
    null_value: undefined,
    index_options: isText ? 'positions' : 'docs',
    index_phrases: false,
    term_vector: 'no',
    position_increment_gap: 100,
    similarity: undefined,
    scaling_factor: undefined,
    dims: undefined,
    dimension: undefined,
  };
}

export function analysisConflict(live: IndexState, { prints }: Blueprint): string | undefined {
  const { analysis = prints.analysis } = metaOf(live);
  return analysis === prints.analysis ? undefined : 'its analysis settings have changed';
}

export function conflictsWith(live: IndexState, blueprint: Blueprint): string[] {
  const analysis = analysisConflict(live, blueprint);
  if (analysis) return [analysis];
  if (metaOf(live).mapping === blueprint.prints.mapping) return [];
  const conflicts: string[] = [];
  let added = 0;

  const defines = (settings: object, prefix: string): boolean =>
    Object.keys(settings).some((key) => key.startsWith(prefix));

  function compare(before: Mapping | undefined, after: Mapping, path: string): void {
    if (before) conflicts.push(...changesOf(before, after).map((change) => `${path} changes ${change}`));
    else added++;
    for (const [parameter, kind] of Object.entries(ANALYSIS_NAMES)) {
      const prefix = `index.analysis.${kind}.${after[parameter]}.`;
      if (after[parameter] !== 'default' && defines(blueprint.settings, prefix) && !defines(live.settings, prefix))
        conflicts.push(`${path} needs the ${kind} ${after[parameter]}, which the index lacks`);
    }
    compareChildren(before, after, path);
  }

  function compareChildren(before: Mapping | undefined, after: Mapping, path: string): void {
    for (const kind of ['properties', 'fields'] as const) {
      for (const [name, field] of Object.entries(after[kind] ?? {}))
        compare(propertyOf({ properties: before?.[kind] }, name), field, joinPath(path, name));
    }
  }

  compareChildren(live.mappings, blueprint.mappings, '');
  const { _source: source } = blueprint.mappings;
  const filters = (mapping: unknown): unknown[] =>
    ['includes', 'excludes'].map((key) => (mapping as Mapping | undefined)?.[key] ?? []);
  if (source && !isDeepStrictEqual(filters(source), filters(live.mappings._source))) conflicts.push('_source changes');
  const limit = fieldLimitOf(live.settings);
  if (countFields(live.mappings) + added > limit) conflicts.push(`the new fields pass its limit of ${limit}`);
  return conflicts;
}

function changesOf(before: Mapping, after: Mapping): string[] {
  const [was, is] = [before.type ?? 'object', after.type ?? 'object'];
  if (was !== is) return [`from ${was} to ${is}`];
  const fixed = isObjectMapping(after) ? { enabled: true } : fixedParameters(after);
  const changes = Object.entries(fixed).flatMap(([parameter, usual]) => {
    const [from, to] = [before, after].map((mapping) => String(mapping[parameter] ?? usual ?? 'none'));
    if (from === to) return [];
    // Date formats are too long to read in a sentence.
    return parameter === 'format' ? 'its `format`' : `its \`${parameter}\` from ${from} to ${to}`;
  });
  // Norms can be dropped, but not brought back.
  const hasNorms = ({ norms }: Mapping): boolean => String(norms ?? is === 'text') === 'true';
  return !hasNorms(before) && hasNorms(after) ? [...changes, 'its `norms` from false to true'] : changes;
}
