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

const program = new Command('index-orchestrator')
  .description('Keeps a search index true to an RDF store.')
  .version(createRequire(import.meta.url)('../../package.json').version)
  .option('-c, --config <file>', 'the configuration (default: config.yaml or config/config.yaml)')
  .option('--json', 'print the result as JSON, alone on standard output')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Run with --help for the commands and options.')
  .exitOverride();

function command(name: CommandName, description: string): Command {
  const added = program.command(name).description(description);
  return added.action(async () => {
    // Loaded only now, so that --help is quick.
    const { runCommand } = await import('./commands.js');
    process.exitCode = await runCommand(name, added.args, added.optsWithGlobals());
  });
}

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
command('search', 'find the documents that have all the words')
  .argument('[words...]')
  .option('--entity <name>', 'only this entity')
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
command('retry', 'continue a run that stopped, or do its failed documents again')
  .argument('<run>')
  .option('--force', 'as in index-all');
command('cancel', 'end a run, also one of another process').argument('<run>');
command('check', 'check the configuration, and say how each query is batched and followed');
command('serve', 'serve the HTTP API, and follow the feeds of changes')
  .option('--port <number>', 'instead of server.port; 0 takes a free one', wholeNumber(65_535))
  .option('--index', 'run index-all first');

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
