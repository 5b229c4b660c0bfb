import { existsSync, writeFileSync } from 'node:fs';
import { chart } from './chart.js';
import { Lab } from './lab.js';
import { type Options, parseOptions, USAGE } from './options.js';
import { batching } from './parts/batching.js';
import { changes } from './parts/changes.js';
import { consolePages } from './parts/console.js';
import { fields } from './parts/fields.js';
import { headline } from './parts/headline.js';
import { latency } from './parts/latency.js';
import { queue } from './parts/queue.js';
import { rerun } from './parts/rerun.js';
import { scale } from './parts/scale.js';
import { formatResult, readResults, saveResult } from './results.js';

const PARTS = { headline, rerun, latency, batching, scale, changes, fields, console: consolePages, queue };

async function runParts(options: Options): Promise<void> {
  if (!existsSync(options.workloads)) throw new Error(`${options.workloads} does not exist: set WORKLOADS_DIR`);
  const lab = new Lab(options);
  try {
    for (const name of options.parts) {
      const began = performance.now();
      try {
        const outcome = await PARTS[name](lab);
        console.log(formatResult(name, saveResult(options, name, outcome, (performance.now() - began) / 1000)));
      } catch (error) {
        // The other parts still have something to say.
        console.error(`${name} failed: ${(error as Error).message}`);
        process.exitCode = 1;
      }
    }
  } finally {
    await lab.close();
  }
}

async function main(): Promise<void> {
  const options = parseOptions(process.argv.slice(2));
  if (options.help) return console.log(USAGE);
  if (options.parts.length > 0) await runParts(options);
  const results = readResults(options.results);
  if (options.report) for (const [name, result] of Object.entries(results)) console.log(formatResult(name, result));
  if (options.chart) {
    if (!results.headline) throw new Error(`${options.results} has no headline to draw: run that part first`);
    writeFileSync(options.chart, chart(results.headline.figures, results.headline.count));
  }
}

await main().catch((error) => {
  console.error(error.message);
  process.exitCode = 2;
});
