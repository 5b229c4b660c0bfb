import { existsSync } from 'node:fs';
import { print, printJson } from './output.js';

const DEFAULT_CONFIGS = ['config.yaml', 'config/config.yaml'] as const;

/** What every command takes. */
export interface CommonOptions {
  config?: string;
  json?: boolean;
}

export function configFile({ config }: CommonOptions): string {
  return config ?? DEFAULT_CONFIGS.find(existsSync) ?? DEFAULT_CONFIGS[0];
}

export function show<T>(result: T, format: (result: T) => string, { json }: CommonOptions): void {
  if (json) printJson(result);
  else print(format(result));
}
