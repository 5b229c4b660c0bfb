import type { FieldConfig } from '../config/schema.js';
import type { PlannedEntity } from './entity.js';
import type { Folder } from './folder.js';
import { JENA_DEFAULT, JENA_UNION } from './graphs.js';
import type { Address, Source } from './source.js';

const PLAIN = /^(?!(?:null|true|false)$)[\p{L}_][\p{L}\p{N}_./:-]*(?<!:)$/iu;
/** The loader has no escape for `${`, but it does not read again what a default has given. */
const DOLLAR = '${literal.dollar:$}';
const GRAPH_COMMENTS: Record<string, string> = {
  [JENA_DEFAULT]: ' # the default graph',
  [JENA_UNION]: ' # every named graph',
};

export interface ConfigPlan {
  folder: Folder;
  source: Source;
  search?: Address;
  graphs?: string[];
  shapes: string[];
  entities: (PlannedEntity & { index: string; selectFile?: string })[];
}

function quoted(text: string): string {
  const unit = (one: string): string => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, unit);
}

const scalar = (text: string): string => (PLAIN.test(text) ? text : quoted(text));
const inert = (text: string): string => text.replaceAll('${', () => `${DOLLAR}{`);
/** YAML for a value that the loader gives back as it is. */
const literal = (text: string): string => scalar(inert(text));
const list = (texts: string[]): string => `[${texts.map(literal).join(', ')}]`;
const oneOrList = (texts: string[]): string => (texts.length === 1 ? literal(texts.join()) : list(texts));
const indented = (lines: string[], spaces = 2): string[] => lines.map((line) => ' '.repeat(spaces) + line);

function server({ url, namesGraphs, variables: { user, password, parameters } }: Address): string[] {
  const secret = parameters ? `${namesGraphs ? '&' : '?'}\${${parameters.name}}` : '';
  return [
    `url: ${scalar(inert(url) + secret)}`,
    ...(user ? [`user: \${${user.name}}`] : []),
    ...(password ? [`password: \${${password.name}}`] : []),
  ];
}

function field([key, options]: [string, FieldConfig]): string {
  const pairs = Object.entries(options).map(
    ([name, value]) => `${name}: ${typeof value === 'boolean' ? value : oneOrList([value].flat().map(String))}`,
  );
  return `${scalar(key)}: { ${pairs.join(', ')} }`;
}

function entity(planned: ConfigPlan['entities'][number], { folder, shapes, graphs }: ConfigPlan): string[] {
  const { name, index, shape, selectFile, languages, maxDepth, fields } = planned;
  const lines = [
    `index: ${literal(index)}`,
    `shacl: ${oneOrList(shapes.map((file) => folder.refer(file)))} # documents show the properties that these list`,
    ...(shape ? [`shape: ${literal(shape)}`] : []),
    ...(selectFile ? [`select: ${literal(folder.refer(selectFile))}`] : []),
    ...(graphs
      ? [
          'graphs: # all that the store has: remove any that must not be public',
          ...graphs.map((graph) => `  - ${literal(graph)}${GRAPH_COMMENTS[graph] ?? ''}`),
        ]
      : []),
    ...(languages.length > 0 ? [`languages: ${list(languages)} # of your readers, in order of fallback`] : []),
    ...(maxDepth === undefined ? [] : [`max_depth: ${maxDepth} # levels of linked resources to show`]),
    ...(fields.size > 0
      ? [
          '# Proposed from a sample. `label` and `ancestors` also make a facet; `FIELD: false` leaves one out.',
          'fields:',
          ...indented([...fields].map(field)),
        ]
      : []),
  ];
  return [`- name: ${literal(name)}`, ...indented(lines)];
}

export function configText(plan: ConfigPlan): string {
  const { folder, source, search, entities } = plan;
  const { jsonSchema } = folder;
  const store =
    'files' in source ? [`files: ${list(source.files.map((file) => folder.refer(file)))}`] : server(source.address);
  const lines = [
    ...(jsonSchema ? [`# yaml-language-server: $schema=${jsonSchema}`] : []),
    "# Paths start at this file. The package's docs/options.md and docs/fields.md explain every option.",
    'sparql:',
    ...indented(store),
    '',
    ...(search
      ? ['elasticsearch: # or OpenSearch', ...indented(server(search))]
      : [
          '# The index is embedded, in .orchestrator/. For Elasticsearch or OpenSearch:',
          '# elasticsearch:',
          '#   url: http://localhost:9200',
        ]),
    '',
    'server:',
    '  index_on_start: true # `serve` first brings the index up to date',
    '',
    'indexing:',
    '  orchestrator:',
    '    list:',
    ...entities.flatMap((one) => indented(entity(one, plan), 6)),
  ];
  return `${lines.join('\n')}\n`;
}
