import { setTimeout as sleep } from 'node:timers/promises';
import { ERROR_CODES, hasCode } from '../errors.js';
import {
  type IndexAllOptions,
  IndexOrchestrator,
  OrchestratorError,
  type Report,
  type SearchRequest,
  type StartedRun,
  type VerifyOptions,
} from '../index.js';
import { formatFailureRecord } from './failures.js';
import { formatReport, formatRuns } from './format.js';
import { formatHits, sampleWord } from './hits.js';
import { formatExplanation, formatPreview } from './inspect.js';
import { loggerFor } from './logger.js';
import { type CommonOptions, configFile, show } from './options.js';
import { print, printJson } from './output.js';
import { showProgress } from './progress.js';
import { formatStatus } from './status.js';

const CANCEL_WAIT_MS = 10_000;
/** These need no data of a store. */
const LAZY = ['search', 'runs', 'failure', 'status', 'cancel', 'rollback', 'mapping', 'schema'];

interface Options extends IndexAllOptions, VerifyOptions, SearchRequest, CommonOptions {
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

function finish(report: Report, options: Options): number {
  show(report, formatReport, options);
  return report.status === 'succeeded' ? 0 : report.error ? ERROR_CODES[report.error.code].exit : 1;
}

async function follow({ runs }: IndexOrchestrator, started: Promise<StartedRun>, options: Options): Promise<number> {
  return finish(await showProgress(runs, await started), options);
}

async function allOf<T>(page: (request: { offset: number }) => Promise<T[]>): Promise<T[]> {
  const all: T[] = [];
  for (let more = await page({ offset: 0 }); more.length > 0; more = await page({ offset: all.length }))
    all.push(...more);
  return all;
}

/** In a rolling update a replica of the old configuration leads until this one has replaced it. */
async function firstRun(orchestrator: IndexOrchestrator): Promise<StartedRun> {
  for (let tries = 0; ; tries++, await sleep(1000)) {
    try {
      return await orchestrator.start.indexAll();
    } catch (error) {
      if (!hasCode(error, 'config_differs')) throw error;
      if (tries === 0) loggerFor(true)?.warn({ error }, 'index-all waits for a leader with this configuration');
    }
  }
}

const COMMANDS = {
  'index-all'(orchestrator, _, options) {
    const { reset, entity, force, limit, dryRun, swap, resume } = options;
    return follow(
      orchestrator,
      orchestrator.start.indexAll({ reset, entity, force, limit, dryRun, swap, resume }),
      options,
    );
  },

  verify(orchestrator, _, options) {
    const { entity, repair, force, against } = options;
    return follow(orchestrator, orchestrator.start.verify({ entity, repair, force, against }), options);
  },

  promote: (orchestrator, [index = ''], options) =>
    follow(orchestrator, orchestrator.start.promote(index, { force: options.force }), options),
  rollback: (orchestrator, [index = ''], options) => follow(orchestrator, orchestrator.start.rollback(index), options),
  retry: (orchestrator, [id = ''], options) =>
    follow(orchestrator, orchestrator.start.retry(id, { force: options.force }), options),

  async runs({ runs }, [id], options) {
    if (id === undefined) {
      show(await runs.list(), formatRuns, options);
      return 0;
    }
    const report = await runs.get(id);
    if (!report)
      throw new OrchestratorError('not_found', 'There is no run with this id.', '`runs` lists those that are kept.');
    const failures = await allOf((page) => runs.failures(id, page));
    const differences = report.differences && (await allOf((page) => runs.differences(id, page)));
    show({ ...report, failures, differences }, (whole) => formatReport(whole, true), options);
    return 0;
  },

  async failure({ runs }, [id = ''], options) {
    const record = await runs.failure(id);
    if (!record) {
      const remedy = '`runs RUN` lists the failures of a run, as long as that is kept.';
      throw new OrchestratorError('not_found', 'There is no failure with this id.', remedy);
    }
    show(record, formatFailureRecord, options);
    return 0;
  },

  async status(orchestrator, _, options) {
    const status = await orchestrator.status();
    show(status, formatStatus, options);
    return status.ready && status.entities.every(({ health }) => health === 'ok') ? 0 : 1;
  },

  async cancel({ runs }, [id = ''], options) {
    let report = await runs.cancel(id);
    for await (const later of runs.watch(id, AbortSignal.timeout(CANCEL_WAIT_MS))) report = later;
    show(report, formatReport, options);
    return report.finishedAt ? 0 : 1;
  },

  async 'index-one'(orchestrator, [uri = ''], options) {
    return finish(await orchestrator.indexOne(uri, options.entity), options);
  },

  async mapping(orchestrator, _, { entity }) {
    const mappings = orchestrator.mappings(entity);
    const [only, other] = Object.values(mappings);
    printJson(other ? mappings : only);
    return 0;
  },

  async schema(orchestrator, _, { entity }) {
    printJson(orchestrator.schema(entity));
    return 0;
  },

  async explain(orchestrator, [uri = ''], options) {
    show(await orchestrator.explain(uri, options.entity), formatExplanation, options);
    return 0;
  },

  async preview(orchestrator, [uri = ''], options) {
    const preview = await orchestrator.preview(uri, options.entity);
    show(preview, formatPreview, options);
    return preview.error ? 1 : 0;
  },

  async search(orchestrator, words, options) {
    const { entity, filter, facet, facetLimit, sort, language, suggest, prefix, offset, limit } = options;
    const q = words.join(' ');
    const request = { q, entity, filter, facet, facetLimit, sort, language, suggest, prefix, offset, limit };
    show(await orchestrator.search(request), (result) => formatHits(result, request), options);
    return 0;
  },

  async serve(orchestrator, _, options, stopped) {
    const { serve } = await import('../server/serve.js');
    const { app, url } = await serve(orchestrator, options.port);
    try {
      const lines = [`Serving ${url}`];
      if (options.index || orchestrator.serverOptions().indexesOnStart) {
        if (process.stderr.isTTY) console.error(`The console at ${url} already shows this run.`);
        const report = await showProgress(orchestrator.runs, await firstRun(orchestrator));
        if (!options.json) print(`${formatReport(report)}\n`);
        if (report.status === 'cancelled') return 1;
        const word = await orchestrator.search({ limit: 1 }).then(sampleWord, () => undefined);
        if (word) lines.push(`Open that in a browser, or try: curl '${url}/search?q=${word}'`);
      }
      await orchestrator.start.interrupted();
      await orchestrator.follow();
      show({ url }, () => lines.join('\n'), options);
      await stopped;
      return 0;
    } finally {
      await app.close();
    }
  },

  async worker(orchestrator, _, options, stopped) {
    await orchestrator.work();
    show({ working: true }, () => 'Working', options);
    await stopped;
    return 0;
  },
} satisfies Record<string, Handler>;

export type CommandName = keyof typeof COMMANDS;

export async function runCommand(name: CommandName, args: string[], options: Options): Promise<number> {
  const file = configFile(options);
  // While a long command has the lock of an index, no other process can apply its changes.
  const appliesChanges =
    name === 'index-all' ? !options.dryRun : ['retry', 'promote'].includes(name) || options.repair === true;
  const isService = name === 'serve' || name === 'worker';
  const orchestrator = await IndexOrchestrator.create(file, {
    lazy: LAZY.includes(name),
    logger: loggerFor(isService),
    resume: appliesChanges,
  });
  // The first signal ends the work in order; a second one of the same kind ends the process at once.
  const stopped = new Promise<void>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => resolve(orchestrator.close()));
  });
  try {
    return await (COMMANDS[name] as Handler)(orchestrator, args, options, stopped);
  } catch (error) {
    // Only a signal closes it this early, and the library's remedy is not for the command line.
    if (!hasCode(error, 'closed')) throw error;
    if (isService) return 0;
    throw new OrchestratorError('closed', 'A signal stopped the command.', '`runs` shows whether it had begun a run.');
  } finally {
    await orchestrator.close();
  }
}
