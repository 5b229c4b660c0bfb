import { Lexer, Parser, type Token } from 'n3';
import { displayPath } from '../config/resources.js';
import { messageOf, OrchestratorError, type Place } from '../errors.js';
import { gather } from '../faults.js';
import { rdfError, readRdfFile } from '../rdf/files.js';
import { Graph } from '../rdf/graph.js';
import { declarationOf } from '../rdf/namespaces.js';
import type { Term, Triple } from '../rdf/terms.js';
import { excerpt } from '../util/text.js';

/** The merged triples of an entity's SHACL files. */
export class ShapesGraph extends Graph {
  constructor(
    triples: Triple[],
    readonly prefixes: ReadonlyMap<string, string>,
    private readonly places: Map<Triple, Place>,
    readonly files: string[],
    /** By namespace, where a prefix is first declared for it. */
    readonly namespaces: ReadonlyMap<string, Place> = new Map(),
  ) {
    super(triples);
  }

  /** An error at the line where a node has a predicate. */
  error(node: Term, predicate: string, message: string, remedy: string): OrchestratorError {
    const triple = this.triples.find((one) => one.subject.id === node.id && one.predicate.id === predicate);
    return new OrchestratorError('shape_invalid', message, remedy, this.placeOf(triple));
  }

  placeOf(triple: Triple | undefined): Place {
    return (triple && this.places.get(triple)) ?? { file: this.files[0] };
  }
}

export async function readShapesGraph(paths: string[]): Promise<ShapesGraph> {
  const places = new Map<Triple, Place>();
  const prefixes = new Map<string, string>();
  const namespaces = new Map<string, Place>();
  const read = async (path: string): Promise<void> => {
    const { text, format, baseIri } = await readRdfFile(path);
    const file = displayPath(path);
    try {
      const isXml = format === 'application/rdf+xml';
      const turtle = isXml ? await xmlToNTriples(text, baseIri) : text;
      const keepsLines = !isXml && !/\.json(ld)?(\.gz)?$/i.test(path);
      await parseWithLines(
        turtle,
        baseIri,
        (triple, line) => places.set(triple, { file, line: keepsLines ? line : undefined }),
        (prefix, iri, line) => {
          prefixes.set(prefix, iri);
          if (!namespaces.has(iri)) namespaces.set(iri, { file, line });
        },
      );
    } catch (error) {
      throw syntaxError(path, error, text);
    }
  };
  await gather(paths.map((path) => () => read(path)));
  return new ShapesGraph([...places.keys()], prefixes, places, paths.map(displayPath), namespaces);
}

function syntaxError(path: string, error: unknown, text: string): OrchestratorError {
  const fault = rdfError(path, error, text);
  const prefix = /Undefined prefix "(.*?):"/.exec(fault.message)?.[1];
  if (prefix !== undefined) {
    const remedy = declarationOf(prefix, (name, iri) => `@prefix ${name}: <${iri}> .`);
    return new OrchestratorError(fault.code, `The prefix "${prefix}:" is not declared.`, remedy, fault);
  }
  if (!/\b(Expected|Unexpected) /.test(fault.message)) return fault;
  const remedy =
    'Correct this line, or the end of one just before: ";" parts properties, "," parts values, and "." ends a shape.';
  const reason = excerpt(messageOf(error)).replace(/^Expected dot to follow quad.*/, 'a ";", "," or "." is missing.');
  return new OrchestratorError(fault.code, `This is not valid RDF: ${reason}`, remedy, fault);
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
  onTriple: (triple: Triple, line: number) => void,
  onPrefix: (prefix: string, iri: string, line: number) => void,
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
      (prefix, iri) => onPrefix(prefix, iri.value, line),
    );
  });
}
