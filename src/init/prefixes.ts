import { readRdfFile } from '../rdf/files.js';
import { isIri, splitIri } from '../rdf/iri.js';
import { USUAL_PREFIXES } from '../rdf/vocabulary.js';

const COMMON_PREFIXES = {
  geo: 'http://www.opengis.net/ont/geosparql#',
  wgs84: 'http://www.w3.org/2003/01/geo/wgs84_pos#',
  schema: 'http://schema.org/',
  sdo: 'https://schema.org/',
  void: 'http://rdfs.org/ns/void#',
};
const PREFIX = /^(?:[A-Za-z][\w-]*)?$/;
/** The letters that Turtle and SPARQL take in a prefixed name, as far as UTF-16 has them in one unit. */
const LETTER = String.raw`\w\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u0370-\u037d\u037f-\u1fff\u2c00-\u2fef\u3001-\ud7ff`;
const LOCAL_NAME = new RegExp(`^[${LETTER}][${LETTER}-]*$`);
const DECLARATION = /\bprefix\s+([\w-]*):\s*<([^>]*)>|\bxmlns:([\w-]+)\s*=\s*["']([^"']*)/gi;
const DECLARES_PREFIXES = /\.(?:ttl|turtle|trig|rdf|owl|xml)(?:\.gz)?$/i;
const HEAD_LENGTH = 50_000;
const MOST_FILES = 5;

/** The prefixes at the top of the first data files, which are those that the user knows. */
export async function declaredPrefixes(files: string[]): Promise<[string, string][]> {
  const found: [string, string][] = [];
  for (const file of files.filter((name) => DECLARES_PREFIXES.test(name)).slice(0, MOST_FILES)) {
    const head = (await readRdfFile(file)).text.slice(0, HEAD_LENGTH);
    for (const [, prefix, iri, xmlPrefix, xmlIri] of head.matchAll(DECLARATION))
      found.push([prefix ?? xmlPrefix ?? '', iri ?? xmlIri ?? '']);
  }
  return found;
}

/** Writes legal IRIs as Turtle and SPARQL read them, and reads the names that the user gives. */
export class Prefixes {
  private readonly namespaces = new Map<string, string>();
  private readonly used = new Map<string, string>();

  /** Of two with the same prefix or namespace, the first is written. */
  constructor(declared: Iterable<[string, string]>) {
    for (const [prefix, namespace] of declared)
      if (PREFIX.test(prefix) && isIri(namespace) && !this.namespaces.has(prefix))
        this.namespaces.set(prefix, namespace);
  }

  static withUsual(declared: Iterable<[string, string]>): Prefixes {
    return new Prefixes([...Object.entries(USUAL_PREFIXES), ...declared, ...Object.entries(COMMON_PREFIXES)]);
  }

  /** Those of the names written so far. */
  get declarations(): string[] {
    return [...this.used].map(([prefix, namespace]) => `PREFIX ${prefix}: <${namespace}>`).sort();
  }

  write(iri: string): string {
    const { namespace, local } = splitIri(iri);
    const [prefix] = [...this.namespaces].find(([, known]) => known === namespace) ?? [];
    if (prefix === undefined || namespace + local !== iri || !LOCAL_NAME.test(local)) return `<${iri}>`;
    this.used.set(prefix, namespace);
    return `${prefix}:${local}`;
  }

  /** Like `write`, but makes up a prefix for a namespace that has none. */
  abbreviate(iri: string): string {
    const { namespace, local } = splitIri(iri);
    if (this.write(iri).startsWith('<') && namespace + local === iri && LOCAL_NAME.test(local) && isIri(namespace)) {
      const words = namespace.toLowerCase().match(/[a-z][a-z\d]+/g) ?? [];
      const word = words.findLast((one) => !/^(?:https?|www|org|com|net|ns|def|core|terms|v\d+)$/.test(one)) ?? 'ns';
      let prefix = word;
      for (let n = 2; this.namespaces.has(prefix); n++) prefix = word + n;
      this.namespaces.set(prefix, namespace);
    }
    return this.write(iri);
  }

  read(name: string): string {
    const [, bracketed] = /^<(.*)>$/s.exec(name) ?? [];
    return bracketed ?? name.replace(/^([\w-]*):(?!\/\/)/, (whole, prefix) => this.namespaces.get(prefix) ?? whole);
  }
}
