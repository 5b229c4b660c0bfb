import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { displayPath } from '../config/resources.js';
import { hasCode, OrchestratorError } from '../errors.js';
import type { Offer } from '../init/choose.js';
import type { ClassCount } from '../init/classes.js';
import { type InitRequest, type InitResult, init } from '../init/init.js';
import { excerpt } from '../util/text.js';
import { type CommonOptions, configFile, show } from './options.js';

const OFFERED = 20;
const MENTIONED = 5;

interface InitOptions extends CommonOptions {
  shapes?: string;
  class?: string[];
  elasticsearch?: string;
  yes?: boolean;
}

const number = (count: number): string => count.toLocaleString('en');
const countOf = ({ instances, isPartial }: Offer): string => number(instances) + (isPartial ? '+' : '');

function formatOffers(offers: Offer[]): string {
  const lines = offers.slice(0, OFFERED).map((offer, i) => {
    const remark = offer.partOf ? `  (mostly part of ${offer.partOf})` : '';
    return `${String(i + 1).padStart(3)}. ${countOf(offer).padStart(11)}  ${offer.name}${remark}`;
  });
  const rest = offers.length > OFFERED ? [`and ${offers.length - OFFERED} smaller ones, which you can name`] : [];
  return ['The classes, with their instances:', ...lines, ...rest].join('\n');
}

/** Asks until the answer names classes that can be indexed. */
export function askOn(input: Readable, output: Writable): NonNullable<InitRequest['ask']> {
  return async (offers, find) => {
    output.write(`${formatOffers(offers)}\n`);
    const reader = createInterface({ input, output, prompt: 'Which to index? Numbers or names, or Enter for 1: ' });
    try {
      reader.prompt();
      for await (const line of reader) {
        try {
          const chosen: ClassCount[] = [];
          for (const word of line.match(/<[^>]*>|[^\s,]+/g) ?? ['1'])
            chosen.push((/^\d+$/.test(word) && offers[Number(word) - 1]) || (await find(word)));
          return chosen;
        } catch (error) {
          if (!hasCode(error, 'not_found', 'request_invalid', 'shape_invalid')) throw error;
          const { message, remedy } = error as OrchestratorError;
          output.write(`${excerpt(`${message} ${remedy}`, 2000)}\n`);
          reader.prompt();
        }
      }
    } finally {
      reader.close();
    }
    output.write('\n');
    throw new OrchestratorError(
      'interrupted',
      'No class was chosen, and nothing was written.',
      'Give --class or --yes.',
    );
  };
}

function shellWord(text: string): string {
  return /^[\p{L}\p{N}_./:=@+-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** `config` is the option as it was given. */
function nextCommands({ entities: [first, second] }: InitResult, config: string | undefined): string[] {
  const fields = Object.entries(first?.fields ?? {});
  const [title] = fields.find(([, { sort }]) => sort) ?? [];
  const search = [
    'search',
    ...(first?.word ? [first.word] : []),
    ...(first && second ? ['--entity', first.name] : []),
    ...(title ? ['--sort', title] : []),
  ];
  const own = config === undefined ? [] : ['--config', config];
  return [['serve'], search].map((words) => ['npx', 'index-orchestrator', ...words, ...own].map(shellWord).join(' '));
}

function formatResult({ files, classes, entities, notes, next }: InitResult & { next: string[] }): string {
  const summaries = entities.flatMap(({ name, class: iri, instances, sampled, fields }) => {
    const facets = Object.entries(fields)
      .filter(([, { facet, label, ancestors }]) => facet ?? Boolean(label || ancestors))
      .map(([key, options]) => options.name ?? key);
    const line = `${name}: ${number(instances)} of ${iri}, ${sampled < instances ? number(sampled) : 'all'} sampled`;
    return [line, ...(facets.length > 0 ? [`  facets: ${facets.join(', ')}`] : [])];
  });
  const others = classes.filter(({ iri }) => !entities.some((entity) => entity.class === iri));
  const mentioned = others.slice(0, MENTIONED).map((offer) => `${offer.name} (${countOf(offer)})`);
  const more = others.length > MENTIONED ? ` and ${others.length - MENTIONED} more` : '';
  return [
    ...summaries,
    ...(others.length > 0 ? [`Other classes, for --class: ${mentioned.join(', ')}${more}`] : []),
    '',
    `Wrote ${files.map(displayPath).join(' and ')}.`,
    ...notes,
    '',
    'Next, index and serve it, and then search from another terminal:',
    ...next.map((command) => `  ${command}`),
  ].join('\n');
}

export async function initCommand(args: string[], options: InitOptions): Promise<number> {
  // The dialogue is on standard error, so that standard output holds the result alone.
  const { stdin, stderr } = process;
  const result = await init({
    data: args,
    config: configFile(options),
    shapes: options.shapes,
    classes: options.class,
    elasticsearch: options.elasticsearch,
    ask: stdin.isTTY && stderr.isTTY && !options.yes ? askOn(stdin, stderr) : undefined,
    onProgress: stderr.isTTY ? (message) => stderr.write(`${excerpt(message)}\n`) : undefined,
  });
  show({ ...result, next: nextCommands(result, options.config) }, formatResult, options);
  return 0;
}
