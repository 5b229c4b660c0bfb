import type { LoadedConfig } from '../config/load.js';
import type { Resources } from '../config/resources.js';
import type { EntityConfig } from '../config/schema.js';
import type { Site } from '../config/site.js';
import type { Place } from '../errors.js';
import { gather, once } from '../faults.js';
import { readShapesGraph } from '../shapes/files.js';
import type { ShapedEntity } from '../shapes/model.js';
import { chooseRoot } from '../shapes/root.js';
import { selectedClasses } from '../shapes/selected-classes.js';
import { Shapes } from '../shapes/shapes.js';
import type { Syntax } from '../templates/escape.js';
import { compileTemplate, loadTemplate, requireUri, type Template } from '../templates/template.js';

const GENERATED_DEPTH = 2;
const WRITTEN_DEPTH = 8;

/** The files of one entity, each read when it is first needed. */
export class EntityFiles {
  readonly resources: Resources;

  constructor(
    readonly config: EntityConfig,
    readonly site: Site,
    loaded: LoadedConfig,
  ) {
    this.resources = loaded.resources.fresh();
  }

  readonly ownSelect = once(() => this.own('select', []));

  readonly ownConstruct = once(() => {
    const template = this.own('construct', ['uri', this.config.construct_query_param]);
    if (template) requireUri(template);
    return template;
  });

  readonly shapes = once(async () => {
    const { config, site, resources } = this;
    site.at('shacl').requireSound();
    const paths = await gather(config.shacl.map((file) => () => resources.match(file, site.at('shacl').place)));
    return new Shapes(await readShapesGraph(paths.flat()));
  });

  readonly shaped = once(async (): Promise<ShapedEntity> => {
    const { config, site } = this;
    const [select, shapes] = await gather([this.ownSelect, this.shapes]);
    site.at('shape').requireSound();
    const classes = select && selectedClasses(select.example, config.select_query_param);
    const { place } = site.at(config.shape ? 'shape' : 'shacl');
    return {
      name: config.name,
      shapes,
      root: chooseRoot(shapes, { name: config.shape, classes, place }),
      maxDepth: config.max_depth ?? (config.construct ? WRITTEN_DEPTH : GENERATED_DEPTH),
    };
  });

  template(file: string, place: Place, syntax: Syntax, uriNames = ['uri']): Template {
    return loadTemplate(file, place, this.options(syntax, uriNames));
  }

  /** An IRI cannot hold braces, so generated queries have nothing else that Nunjucks would read. */
  generated(kind: string, text: string): Template {
    const source = { file: `generated ${kind} of ${this.config.name}`, text };
    return compileTemplate(source, this.options('sparql', ['uri']), 'njk');
  }

  private own(option: 'select' | 'construct', uriNames: string[]): Template | undefined {
    for (const key of [option, `${option}_query_param`]) this.site.at(key).requireSound();
    const file = this.config[option];
    return file === undefined ? undefined : this.template(file, this.site.at(option).place, 'sparql', uriNames);
  }

  private options(syntax: Syntax, uriNames: string[]): Parameters<typeof loadTemplate>[2] {
    const requireOption = (name: string): void =>
      this.site.at(name.replace(/[A-Z]/g, '_$&').toLowerCase()).requireSound();
    return { syntax, uriNames, resources: this.resources, entityConfig: withCamelCase(this.config), requireOption };
  }
}

/** Templates written for the Java original say `entityConfig.constructQueryParam`, and expect one `shacl` file. */
function withCamelCase(config: EntityConfig): Record<string, unknown> {
  const entries = Object.entries({ ...config, shacl: config.shacl.length === 1 ? config.shacl[0] : config.shacl });
  const camel = entries.map(([key, value]) => [key.replace(/_(.)/g, (_, letter) => letter.toUpperCase()), value]);
  return Object.fromEntries([...entries, ...camel]);
}
