import { Parser } from 'n3';
import type { FieldConfig } from '../config/schema.js';
import type { Triple } from '../rdf/terms.js';
import { readShapesGraph, ShapesGraph } from '../shapes/files.js';
import { Shapes } from '../shapes/shapes.js';
import { withinGraphs } from '../sparql/graphs.js';
import type { Store } from '../sparql/store.js';
import { ClassChoice, type Offer } from './choose.js';
import { type ClassCount, countClasses } from './classes.js';
import { type ConfigPlan, configText } from './config-text.js';
import { entityName, planEntity } from './entity.js';
import { Folder } from './folder.js';
import { gapNotes } from './gaps.js';
import { findScope, type Scope } from './graphs.js';
import { inferShapes, type SampledClass } from './infer.js';
import { DEFAULT_DEPTH, exploreParts, MAX_DEPTH } from './parts.js';
import { declaredPrefixes, Prefixes } from './prefixes.js';
import { takeSample } from './sample.js';
import { filesNamed, openStore, readAddress, readSource, withRemedyForInit } from './source.js';
import { tryConfig } from './trial.js';

/** For each of the three levels of a sample from an endpoint. Files answer quickly, and always the same. */
const LEVEL_MS = 5000;

export interface InitRequest {
  /** Files and globs, or one URL. */
  data: string[];
  config: string;
  shapes?: string;
  classes?: string[];
  elasticsearch?: string;
  /** Asks the user for classes. Without it, the first offer is taken. `find` reads a name, or throws. */
  ask?(offers: Offer[], find: (name: string) => Promise<ClassCount>): Promise<ClassCount[]>;
  onProgress?(message: string): void;
}

export interface InitEntity {
  name: string;
  index: string;
  class: string;
  instances: number;
  sampled: number;
  languages: string[];
  fields: Record<string, FieldConfig>;
  /** A word that finds some documents. */
  word?: string;
}

export interface InitResult {
  /** Absolute paths, like `files`, which are all that was written. */
  config: string;
  files: string[];
  /** Empty if the request named its classes. */
  classes: Offer[];
  entities: InitEntity[];
  /** The variables that the configuration reads in the place of secrets. */
  environment: string[];
  notes: string[];
}

async function choose(choice: ClassChoice, request: InitRequest): Promise<{ offers: Offer[]; chosen: ClassCount[] }> {
  const find = (name: string): Promise<ClassCount> => choice.find(name);
  const offers = request.classes?.length ? [] : await choice.offers();
  const picked: ClassCount[] = offers.length > 1 && request.ask ? await request.ask(offers, find) : offers.slice(0, 1);
  for (const name of request.classes ?? []) picked.push(await find(name));
  return { offers, chosen: [...new Map(picked.map((one) => [one.iri, one])).values()] };
}

async function readShapes(files: string[]): Promise<Shapes> {
  try {
    return new Shapes(await readShapesGraph(files));
  } catch (error) {
    throw withRemedyForInit(error);
  }
}

function parseShapes(text: string, file: string): Shapes {
  const prefixes = new Map<string, string>();
  const triples = new Parser().parse(text, null, (prefix, iri) => prefixes.set(prefix, iri.value));
  return new Shapes(new ShapesGraph(triples as unknown as Triple[], prefixes, new Map(), [file]));
}

function planEntities(classes: SampledClass[], shapes: Shapes, folder: Folder): ConfigPlan['entities'] {
  const names: string[] = [];
  return classes.map((one) => {
    const name = entityName(one.iri, names);
    names.push(name);
    const entity = planEntity(name, one, shapes);
    const index = [folder.project, name].filter(Boolean).join('-');
    return { ...entity, index, selectFile: entity.select && folder.beside(`${name}.sparql.njk`) };
  });
}

/** Samples some data and writes a configuration for it. If it throws, it leaves no file behind. */
export async function init(request: InitRequest): Promise<InitResult> {
  const folder = new Folder(request.config);
  const inferredFile = folder.beside('shapes.ttl');
  folder.requireAbsent(folder.config);
  if (request.shapes === undefined)
    folder.requireAbsent(
      inferredFile,
      'Use it with --shapes, move it away, or choose another name with --config FILE.',
    );
  const source = readSource(request.data);
  const search =
    request.elasticsearch === undefined
      ? undefined
      : readAddress(request.elasticsearch, 'ELASTICSEARCH', 'the search server');
  const shapesFiles = request.shapes === undefined ? undefined : filesNamed(request.shapes);
  const given = shapesFiles && (await readShapes(shapesFiles));
  const address = 'address' in source ? source.address : undefined;
  const secrets = [address, search].flatMap((one) => Object.values(one?.variables ?? {}));

  const whole = openStore(source);
  try {
    request.onProgress?.(address ? `Asking ${whole.endpoint.label}…` : 'Reading the data…');
    await whole.endpoint.refresh();
    const { graphs, note }: Scope = address && !address.namesGraphs ? await findScope(whole) : {};
    const store: Store = graphs ? withinGraphs(whole, graphs) : whole;
    const declared = [
      ...(await declaredPrefixes('files' in source ? source.files : [])),
      ...(given?.graph.prefixes ?? []),
    ];
    const choice = new ClassChoice(store, await countClasses(store), Prefixes.withUsual(declared), given);
    const { offers, chosen } = await choose(choice, request);

    const sampled: (ClassCount & SampledClass)[] = [];
    const limits = { levelMs: address ? LEVEL_MS : Infinity, blanks: given ? DEFAULT_DEPTH : MAX_DEPTH };
    const iris = chosen.map(({ iri }) => iri);
    for (const one of chosen) {
      request.onProgress?.(`Sampling ${one.iri}…`);
      const sample = await takeSample(store, one, limits);
      sampled.push({ ...one, ...(given ? { sample } : await exploreParts(sample, iris)) });
    }
    const inferred = given ? '' : inferShapes(sampled, Prefixes.withUsual(declared));
    const entities = planEntities(sampled, given ?? parseShapes(inferred, inferredFile), folder);

    const plan = { folder, source, search, graphs, shapes: shapesFiles ?? [inferredFile], entities };
    const files = new Map([[folder.config, configText(plan)]]);
    if (inferred) files.set(inferredFile, inferred);
    for (const { select, selectFile } of entities) if (select && selectFile) files.set(selectFile, select);
    for (const [file, text] of files) folder.create(file, text);
    const environment = Object.fromEntries(secrets.map(({ name, value }) => [name, value]));
    const keys = sampled.map(({ sample }) => sample.roots[0]?.id ?? '');
    const failures = await tryConfig(folder.config, environment, whole, keys);

    return {
      config: folder.config,
      files: [...files.keys()],
      classes: offers,
      entities: entities.map(({ name, index, languages, fields, word }, i) => {
        const { iri, instances, sample } = sampled[i] as (typeof sampled)[number];
        const counts = { instances, sampled: sample.roots.length };
        return { name, index, class: iri, ...counts, languages, fields: Object.fromEntries(fields), word };
      }),
      environment: Object.keys(environment),
      notes: [
        inferred && 'The inferred shapes show every property that was found. Remove any that must not be public.',
        ...entities.flatMap((entity, i) => gapNotes(entity, sampled[i] as SampledClass)),
        graphs && "The store's default graph lacks its named graphs, so `graphs` opens them all. Remove any drafts.",
        note,
        secrets.length > 0 &&
          `Credentials and URL parameters were not written. Set ${Object.keys(environment).join(', ')}.`,
        ...failures,
      ].filter((one): one is string => Boolean(one)),
    };
  } catch (error) {
    folder.undo();
    throw withRemedyForInit(error);
  } finally {
    await whole.endpoint.close();
  }
}
