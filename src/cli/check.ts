import { ERROR_CODES, formatProblem } from '../errors.js';
import { type CheckedEntity, type CheckedIndex, type CheckReport, IndexOrchestrator } from '../index.js';
import { formatBatching } from '../inspect/wording.js';
import { type CommonOptions, configFile, show } from './options.js';

const SHOWN_FIELDS = 6;
const NEEDS = { nothing: 'nothing', reindex: 'a reindex (index-all)', reset: 'a reset (index-all --reset)' };
const LOOSE = { shapes_disagree: 'their shapes disagree', no_form: 'their shapes give no single datatype or class' };

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function formatEntity({ name, index, selected, queries, following, plurals }: CheckedEntity): string[] {
  const count = selected ? `: selects ${selected.isExact ? '' : 'at least '}${counted(selected.count, 'URI')}` : '';
  const files = [...new Set(plurals.map(({ file }) => file))];
  const variablesIn = (file?: string): string =>
    plurals.flatMap((plural) => (plural.file === file ? `?${plural.variable}` : [])).join(' ');
  return [
    `${name} → ${index}${count}`,
    ...queries.map((query) => `  ${query.name} is asked ${formatBatching(query)}`),
    ...following.map(({ name: file, reason }) =>
      reason
        ? `  ${file}: all documents are built again for ${reason}`
        : `  ${file}: a change is followed to the documents that read it`,
    ),
    ...files.map((file) => `  ${file}: plural, so always an array: ${variablesIn(file)}`),
    ...(files.length > 0
      ? ['    A first part that ends in "s" is plural. For single values, give the facet `array: false`.']
      : []),
  ];
}

function formatLooseFields({ name, looseFields }: CheckedIndex): string[] {
  const [first] = looseFields;
  if (!first) return [];
  const groups = Object.entries(LOOSE).flatMap(([reason, why]) => {
    const paths = looseFields.flatMap((field) => (field.reason === reason ? field.path : []));
    const more = paths.length > SHOWN_FIELDS ? ` and ${paths.length - SHOWN_FIELDS} more (see --json)` : '';
    return paths.length > 0 ? `  ${why}: ${paths.slice(0, SHOWN_FIELDS).join(', ')}${more}` : [];
  });
  return [
    `${name} has ${counted(looseFields.length, 'loose field')}, written as {"@value": …} and indexed as text`,
    ...groups,
    `  Give those that you search a form under \`fields:\`, such as \`${first.path}: { as: text }\` (docs/fields.md).`,
  ];
}

function formatVerdict({ problems, warnings }: CheckReport): string {
  const warned = warnings.length > 0 ? counted(warnings.length, 'warning') : '';
  if (problems.length > 0) return `Found ${counted(problems.length, 'problem')}${warned && ` and ${warned}`}.`;
  return `The configuration is sound${warned && `, with ${warned}`}.`;
}

/** What matters most comes last, where a terminal leaves it in sight. */
function formatCheck(report: CheckReport): string {
  const { entities, indices, servers = [], warnings, problems } = report;
  const sections = [
    entities.flatMap(formatEntity),
    indices.flatMap(formatLooseFields),
    [
      ...servers.map(({ name, address, ok }) => `${name} ${address} ${ok ? 'answers' : 'cannot be used'}`),
      ...indices.flatMap(({ name, needs, reason }) => (needs ? `${name} needs ${NEEDS[needs]}: ${reason}` : [])),
    ],
    warnings.map(({ code, message, remedy }) => `Warning: ${message} [${code}]\n  ${remedy}`),
    problems.map((problem) => `Problem: ${formatProblem(problem)}`),
    [formatVerdict(report)],
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n');
}

export async function checkCommand(options: CommonOptions & { live?: boolean }): Promise<number> {
  const report = await IndexOrchestrator.check(configFile(options), { live: options.live });
  show(report, formatCheck, options);
  return report.error ? ERROR_CODES[report.error.code].exit : 0;
}
