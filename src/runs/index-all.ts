import { type IndexAllTask, IndexPass } from './index-pass.js';
import { asWriter, type IndexJob } from './job.js';
import type { Run } from './run.js';

export async function indexAll(run: Run, jobs: IndexJob[], options: IndexAllTask): Promise<void> {
  const passes = jobs.map((job) => new IndexPass(run, job, options));
  try {
    await asWriter(run, options.dryRun ? [] : jobs, async () => {
      if (run.checkpoint) await supersede(run, jobs);
      // A mapping that cannot take the configuration stops the run before any index is written.
      for (const pass of passes) await pass.open();
      const selected: IndexPass[] = [];
      for (const pass of passes) await run.isolate(pass.job.plan, () => pass.select().then(() => selected.push(pass)));
      for (const pass of selected) await run.isolate(pass.job.plan, () => pass.apply());
    });
  } finally {
    for (const pass of passes) pass.close();
  }
}

/** This run does the work of any that was interrupted on its indices, so their progress is of no more use. */
async function supersede({ history }: Run, jobs: IndexJob[]): Promise<void> {
  const names = jobs.map(({ plan }) => plan.index.name);
  for (const { report } of await history.resumable()) {
    if (Object.values(report.entities).some(({ index }) => names.includes(index))) await history.abandon(report.id);
  }
}
