import { DataFactory } from 'n3';
import type { OrchestratorError } from '../../errors.js';
import type { Term } from '../../rdf/terms.js';
import { toLiteral, unescaped } from '../../sparql/formats/tsv.js';
import { excerpt, positionAt } from '../../util/text.js';
import { type ChangedQuad, malformed } from '../change.js';

const REMEDY = 'Write rows of RDF Patch with absolute IRIs, such as: A <https://ex.org/s> <https://ex.org/p> "text" .';
const GAP = /\s+|#.*/y;
const TOKEN = /<<\(?|\)?>>|<[^<>"\n]*>|[^\s<>"#]*[^\s<>"#.]|\./y;
const SUFFIX = /@([a-z]+(?:-[a-z\d]+)*)(?:--(?:ltr|rtl))?|\^\^<([^<>"\s]*)>/iy;
const ABSOLUTE = /^[a-z][a-z\d+.-]*:\S*$/i;
/** Headers, prefixes and segment marks say nothing about the data. */
const WITHOUT_DATA = ['H', 'PA', 'PD', 'Z'];

/** The rows that add and delete, but for those of an aborted transaction. */
export function parsePatch(text: string): ChangedQuad[] {
  const reader = new Reader(text);
  const quads: ChangedQuad[] = [];
  let begun: { rows: number; at: number } | undefined;
  for (let code = reader.next(); code !== undefined; code = reader.next()) {
    const at = reader.start;
    if (code === 'A' || code === 'D') quads.push(reader.quad(code === 'A'));
    else if (!['TX', 'TB', 'TC', 'TA', ...WITHOUT_DATA].includes(code))
      throw reader.fault(`a row cannot start with ${excerpt(code, 40)}`);
    else {
      reader.skipRow(WITHOUT_DATA.includes(code));
      if (code === 'TA' && begun) quads.length = begun.rows;
      if (code.startsWith('T')) begun = code === 'TX' || code === 'TB' ? { rows: quads.length, at } : undefined;
    }
  }
  if (begun) throw reader.fault('this transaction never ends, so the patch may be cut short', begun.at);
  return quads;
}

class Reader {
  /** Of the last token. */
  start = 0;
  private at = 0;

  constructor(private readonly text: string) {}

  fault(cause: string, at = this.start): OrchestratorError {
    return malformed(positionAt(this.text, at), cause, REMEDY);
  }

  next(): string | undefined {
    while (this.match(GAP));
    this.start = this.at;
    if (this.at === this.text.length) return undefined;
    const token = this.text[this.at] === '"' ? this.quoted() : this.match(TOKEN)?.[0];
    if (token === undefined) throw this.fault('this is not a term, or it is not closed');
    return token;
  }

  skipRow(mayHaveTerms: boolean): void {
    const [start, lineEnd] = [this.start, this.text.indexOf('\n', this.at) >>> 0];
    for (let token = this.next(); token !== '.'; token = this.next()) {
      // Or a header without its dot would swallow the next row.
      if (token === undefined || !mayHaveTerms || this.start > lineEnd)
        throw this.fault('this row does not end in a dot', start);
    }
  }

  quad(isAdded: boolean): ChangedQuad {
    const subject = this.term('subject', ['NamedNode', 'BlankNode']);
    const predicate = this.term('predicate', ['NamedNode']);
    const object = this.term('object', ['NamedNode', 'BlankNode', 'Literal']);
    const token = this.next();
    const graph = token === '.' ? undefined : this.term('graph, or a dot', ['NamedNode', 'BlankNode'], token ?? '');
    if (graph && this.next() !== '.') throw this.fault('expected a dot');
    return { subject, predicate, object, graph, isAdded };
  }

  private term(role: string, kinds: Term['termType'][], token = this.next() ?? ''): Term {
    let term: Term | undefined;
    try {
      term = this.toTerm(token);
    } catch {
      throw this.fault('this has an escape of no known kind, or is not closed');
    }
    if (term && kinds.includes(term.termType)) return term;
    throw this.fault(`expected the ${role}, but found ${token ? `'${excerpt(token, 60)}'` : 'the end'}`);
  }

  private toTerm(token: string): Term | undefined {
    if (token.startsWith('<<')) return this.skipTripleTerm();
    // Jena writes the store's own labels between brackets.
    if (/^<?_:/.test(token)) return DataFactory.blankNode(token.replace(/^<?_:|>$/g, ''));
    if (token.startsWith('<')) {
      const iri = unescaped(token.slice(1, -1));
      return ABSOLUTE.test(iri) || (/\\u/i.test(token) && ABSOLUTE.test(token.slice(1, -1)))
        ? DataFactory.namedNode(iri)
        : undefined;
    }
    if (!token.startsWith('"')) return toLiteral(token);
    const end = token.lastIndexOf('"');
    SUFFIX.lastIndex = end + 1;
    const [, language, datatype] = SUFFIX.exec(token) ?? [];
    const type = datatype === undefined ? undefined : DataFactory.namedNode(unescaped(datatype));
    return DataFactory.literal(unescaped(token.slice(1, end)), language ?? type);
  }

  /** No query of ours can name a triple term, any more than a blank node. */
  private skipTripleTerm(): Term {
    const label = `triple at ${this.start}`;
    for (let depth = 1; depth > 0; ) {
      const token = this.next() as string;
      depth += token.startsWith('<<') ? 1 : /^\)?>>$/.test(token) ? -1 : 0;
    }
    return DataFactory.blankNode(label);
  }

  /** A loop, since a pattern would run out of stack on a long text. */
  private quoted(): string | undefined {
    const { text } = this;
    for (let end = this.at + 1; end < text.length && text[end] !== '\n'; end += text[end] === '\\' ? 2 : 1) {
      if (text[end] !== '"') continue;
      this.at = end + 1;
      this.match(SUFFIX);
      return text.slice(this.start, this.at);
    }
    return undefined;
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text);
    if (found) this.at = pattern.lastIndex;
    return found;
  }
}
