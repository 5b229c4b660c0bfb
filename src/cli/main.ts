#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import { asError, ERROR_CODES } from '../errors.js';
import type { CommandName } from './commands.js';
import { printError, printJson } from './output.js';

function wholeNumber(max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number up to ${max}.`);
  };
}

const another = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const program = new Command('index-orchestrator')
  .description('Keeps a search index true to an RDF store.')
  .version(createRequire(import.meta.url)('../../package.json').version)
  .option('-c, --config <file>', 'the configuration (default: config.yaml or config/config.yaml)')
  .option('--json', 'print the result as JSON, alone on standard output')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Run with --help for the commands and options.')
  .exitOverride();

/** `run` gives the exit code. It loads the command's code only then, so that --help is quick. */
function standalone(name: string, description: string, run: (command: Command) => Promise<number>): Command {
  const added = program.command(name).description(description);
  return added.action(async () => {
    process.exitCode = await run(added);
  });
}

function command(name: CommandName, description: string): Command {
  return standalone(name, description, async (given) =>
    (await import('./commands.js')).runCommand(name, given.args, given.optsWithGlobals()),
  );
}

standalone('init', 'sample some RDF, and write a configuration that runs as it is', async (given) =>
  (await import('./init.js')).initCommand(given.args, given.optsWithGlobals()),
)
  .argument('<data-or-endpoint...>', 'RDF files, or the URL of a SPARQL endpoint')
  .option('--shapes <file>', 'SHACL shapes; by default they are inferred from the data')
  .option('--class <iri>', 'the class to index; may be repeated', another)
  .option('--elasticsearch <url>', 'write to this search server, and not to the embedded index')
  .option('-y, --yes', 'ask nothing, and take the class that is proposed');
standalone('test', 'run the cases beside the configuration, with no server', async (given) =>
  (await import('./test.js')).testCommand(given.args, given.optsWithGlobals()),
)
  .argument('[cases...]', 'files or folders (default: tests/ beside the configuration)')
  .option('--update', 'write the documents that are built as the expected ones')
  .option('--junit <file>', 'also write the results as JUnit XML');
standalone(
  'check',
  'find every problem of the configuration, and say how each query is batched and followed',
  async (given) => (await import('./check.js')).checkCommand(given.optsWithGlobals()),
).option('--live', 'also try the servers, and say whether each index needs nothing, a reindex or a reset');
command('index-all', 'write what changed, and remove what is no longer selected')
  .option('--reset', 'build a new index, and swap it in when it is whole')
  .option('--no-swap', 'with --reset: leave the new index for promote')
  .option('--no-resume', 'start afresh, even just after the same run was interrupted')
  .option('--entity <name>', 'only this entity')
  .option('--force', 'go on even if most documents would be removed, or over 1% failed in a reset')
  .option('--limit <count>', 'at most this many documents of each entity; removes and swaps nothing', wholeNumber(1e12))
  .option('--dry-run', 'count what would change, and change nothing');
command('index-one', 'write the document of a URI if it is selected, or else remove it')
  .argument('<uri>')
  .option('--entity <name>', 'only the index of this entity');
command('preview', 'show the document of a URI and its queries, and write nothing')
  .argument('<uri>')
  .option('--entity <name>', 'as this entity builds it');
command('explain', 'say why a URI is or is not indexed, how its live document differs, and what was left out')
  .argument('<uri>')
  .option('--entity <name>', 'only the index of this entity');
command('mapping', 'print the settings and mapping that a search server is given').option(
  '--entity <name>',
  'only the index of this entity',
);
command('schema', 'print the JSON Schema of the documents').option('--entity <name>', 'only the index of this entity');
command('search', 'find the documents that have all the words')
  .argument('[words...]')
  .option('--entity <name>', 'only this entity')
  .option('--filter <field=value>', 'only hits with this value, or with one in FROM..TO; may be repeated', another)
  .option('--facet <field>', 'count its values, or with FIELD=PARENT those below one; may be repeated', another)
  .option('--facet-limit <count>', 'values of each facet (default: 20)', wholeNumber(1e12))
  .option('--sort <field>', 'in the order of this field, or with -FIELD the reverse')
  .option('--language <tag>', 'of labels and of the alphabet')
  .option('--prefix', 'the last word may also be the beginning of a word')
  .option('--suggest', 'take the words as beginnings, in the fields with `suggest: true`')
  .option('--offset <count>', 'hits to skip', wholeNumber(1e12))
  .option('--limit <count>', 'hits to show (default: 10)', wholeNumber(1e12));
command('verify', 'build every document and compare it with the stored one')
  .option('--repair', 'write what is missing or stale, and remove what is orphaned')
  .option('--force', 'repair even if most documents would be removed')
  .option('--against <index>', "compare with another program's index, field by field")
  .option('--entity <name>', 'only the index of this entity');
command('promote', 'swap in the index that --reset --no-swap built')
  .argument('<index>')
  .option('--force', 'even if most of its documents are no longer selected');
command('rollback', 'swap the previous index back in').argument('<index>');
command('runs', 'list the runs, or show one with all its failures').argument('[run]');
command('failure', 'show the detailed record of a failure, by the id that its run or the log gives').argument('<id>');
command('status', 'say what is indexed, whether it is fresh, and whether the servers answer');
command('retry', 'continue a run that stopped, or do its failed documents again')
  .argument('<run>')
  .option('--force', 'as in index-all');
command('cancel', 'end a run, also one of another process').argument('<run>');
command('serve', 'serve the HTTP API, and follow the feeds of changes')
  .option('--port <number>', 'instead of server.port; 0 takes a free one', wholeNumber(65_535))
  .option('--index', 'run index-all first');
command('worker', 'do the batches of the runs of a `queue`');

// A reader such as `head` may stop before the output does.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await program.parseAsync();
} catch (thrown) {
  if (thrown instanceof CommanderError) {
    // Commander has written its message to standard error.
    const error = { code: 'request_invalid', message: thrown.message, remedy: 'Run with --help.' };
    if (thrown.exitCode !== 0 && process.argv.includes('--json')) printJson({ error });
    process.exitCode = thrown.exitCode === 0 ? 0 : 2;
  } else {
    const error = asError(thrown);
    printError(error, program.opts().json);
    process.exitCode = ERROR_CODES[error.code].exit;
  }
}
