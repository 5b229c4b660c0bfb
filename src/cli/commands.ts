import { existsSync } from 'node:fs';
import { ERROR_CODES } from '../errors.js';
import { type IndexAllOptions, IndexOrchestrator, type Report } from '../index.js';
import { formatHits, formatPreview, formatReport, sampleWord } from './format.js';
import { print, printJson } from './output.js';
import { showProgress } from './progress.js';

const DEFAULT_CONFIGS = ['config.yaml', 'config/config.yaml'] as const;

interface Options extends IndexAllOptions {
  config?: string;
  json?: boolean;
  port?: number;
  index?: boolean;
}

/** Gives the exit code. */
type Handler = (
  orchestrator: IndexOrchestrator,
  args: string[],
  options: Options,
  stopped: Promise<void>,
) => Promise<number>;

function show<T>(result: T, format: (result: T) => string, { json }: Options): void {
  if (json) printJson(result);
  else print(format(result));
}

function finish(report: Report, options: Options): number {
  show(report, formatReport, options);
  return report.status === 'succeeded' ? 0 : report.error ? ERROR_CODES[report.error.code].exit : 1;
}

const COMMANDS = {
  async 'index-all'(orchestrator, _, options) {
    const { reset, entity, force, limit, dryRun } = options;
    const run = orchestrator.startIndexAll({ reset, entity, force, limit, dryRun });
    return finish(await showProgress(orchestrator.runs, run), options);
  },

  async 'index-one'(orchestrator, [uri = ''], options) {
    return finish(await orchestrator.indexOne(uri, options.entity), options);
  },

  async preview(orchestrator, [uri = ''], options) {
    const preview = await orchestrator.preview(uri, options.entity);
    show(preview, formatPreview, options);
    return preview.error ? 1 : 0;
  },

  async search(orchestrator, words, options) {
    show(
      await orchestrator.search({ q: words.join(' '), entity: options.entity, limit: options.limit }),
      formatHits,
      options,
    );
    return 0;
  },

  async serve(orchestrator, _, options, stopped) {
    const { serve } = await import('../server/serve.js');
    const { app, url } = await serve(orchestrator, options.port);
    try {
      const lines = [`Serving ${url}`];
      if (options.index) {
        const report = await showProgress(orchestrator.runs, orchestrator.startIndexAll());
        if (!options.json) print(`${formatReport(report)}\n`);
        if (report.status === 'cancelled') return 1;
        const word = await orchestrator.search({ limit: 1 }).then(sampleWord, () => undefined);
        if (word) lines.push(`Try: curl '${url}/search?q=${word}'`);
      }
      show({ url }, () => lines.join('\n'), options);
      await stopped;
      return 0;
    } finally {
      await app.close();
    }
  },
} satisfies Record<string, Handler>;

export type CommandName = keyof typeof COMMANDS;

export async function runCommand(name: CommandName, args: string[], options: Options): Promise<number> {
  const file = options.config ?? DEFAULT_CONFIGS.find(existsSync) ?? DEFAULT_CONFIGS[0];
  const log = (fields: object, message: string): void =>
    console.error(JSON.stringify({ time: new Date(), message, ...fields }));
  const logger = name === 'serve' && !process.stderr.isTTY ? { info: log, warn: log } : undefined;
  const orchestrator = await IndexOrchestrator.create(file, { lazy: name === 'search', logger });
  // The first signal ends the work in order; a second one of the same kind ends the process at once.
  const stopped = new Promise<void>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => resolve(orchestrator.close()));
  });
  try {
    return await (COMMANDS[name] as Handler)(orchestrator, args, options, stopped);
  } finally {
    await orchestrator.close();
  }
}
