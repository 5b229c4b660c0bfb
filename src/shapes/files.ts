import { Lexer, Parser, type Token } from 'n3';
import { displayPath } from '../config/resources.js';
import { OrchestratorError, type Place } from '../errors.js';
import { rdfError, readRdfFile } from '../rdf/files.js';
import { Graph } from '../rdf/graph.js';
import type { Term, Triple } from '../rdf/terms.js';

/** The merged triples of an entity's SHACL files. */
export class ShapesGraph extends Graph {
  constructor(
    triples: Triple[],
    readonly prefixes: ReadonlyMap<string, string>,
    private readonly places: Map<Triple, Place>,
    readonly files: string[],
  ) {
    super(triples);
  }

  /** An error at the line where a node has a predicate. */
  error(node: Term, predicate: string, message: string, remedy: string): OrchestratorError {
    const triple = this.triples.find((one) => one.subject.id === node.id && one.predicate.id === predicate);
    const place = (triple && this.places.get(triple)) ?? { file: this.files[0] };
    return new OrchestratorError('shape_invalid', message, remedy, place);
  }
}

export async function readShapesGraph(paths: string[]): Promise<ShapesGraph> {
  const places = new Map<Triple, Place>();
  const prefixes = new Map<string, string>();
  for (const path of paths) {
    const { text, format, baseIri } = await readRdfFile(path);
    const file = displayPath(path);
    try {
      const isXml = format === 'application/rdf+xml';
      const turtle = isXml ? await xmlToNTriples(text, baseIri) : text;
      const keepsLines = !isXml && !/\.json(ld)?(\.gz)?$/i.test(path);
      await parseWithLines(turtle, baseIri, prefixes, (triple, line) => {
        places.set(triple, { file, line: keepsLines ? line : undefined });
      });
    } catch (error) {
      throw rdfError(path, error, text);
    }
  }
  return new ShapesGraph([...places.keys()], prefixes, places, paths.map(displayPath));
}

async function xmlToNTriples(text: string, baseIri: string): Promise<string> {
  const { parse } = await import('oxigraph');
  return parse(text, { format: 'application/rdf+xml', base_iri: baseIri })
    .map((quad) => `${quad} .\n`)
    .join('');
}

function parseWithLines(
  text: string,
  baseIRI: string,
  prefixes: Map<string, string>,
  onTriple: (triple: Triple, line: number) => void,
): Promise<void> {
  // The parser does not give lines, but it emits a triple while it is handed the token that ends it.
  let line = 1;
  const lexer = {
    tokenize: (input: string, next: (error: Error, token: Token) => void) =>
      new Lexer({ n3: false }).tokenize(input, (error, token) => {
        line = token?.line ?? line;
        next(error, token);
      }),
  };
  return new Promise((resolve, reject) => {
    new Parser({ baseIRI, lexer } as object).parse(
      `${text}\n`,
      (error, quad) => (error ? reject(error) : quad ? onTriple(quad as Triple, line) : resolve()),
      (prefix, iri) => prefixes.set(prefix, iri.value),
    );
  });
}
