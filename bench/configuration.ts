import { readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { load } from 'js-yaml';

/** Writes to `target` the configuration `source` after `edit`. Templates and shapes are still read beside `source`. */
export function deriveConfiguration(source: string, target: string, edit: (config: any, entity: any) => void): string {
  const config: any = load(readFileSync(source, 'utf8'));
  config.resources = [dirname(source)];
  edit(config, config.indexing.orchestrator.list[0]);
  writeFileSync(target, JSON.stringify(config));
  return target;
}
