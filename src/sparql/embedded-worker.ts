import { parentPort, workerData } from 'node:worker_threads';
import { Store } from 'oxigraph';
import { asError, messageOf, type Problem } from '../errors.js';
import { type Contexts, MAX_RDF_BYTES, rdfError, readRdfFile, tooLarge } from '../rdf/files.js';
import { isCrash, makeDefaultGraphTheUnion } from './oxigraph.js';

export interface WorkerInput {
  paths: string[];
  contexts: Contexts;
}
export interface WorkerRequest {
  query: string;
  format: string;
}
/** The first reply tells how the load went; each later one answers the next request. */
export type WorkerReply = { body: string } | { refusal: string } | { loadProblem: Problem };

async function load({ paths, contexts }: WorkerInput): Promise<Store> {
  const store = new Store();
  let size = 0;
  for (const path of paths) {
    const { text, format, baseIri } = await readRdfFile(path, contexts);
    size += text.length;
    if (size > MAX_RDF_BYTES) throw tooLarge(path);
    try {
      store.load(text, { format, base_iri: baseIri, no_transaction: true });
    } catch (error) {
      throw isCrash(error) ? tooLarge(path) : rdfError(path, error, text);
    }
  }
  makeDefaultGraphTheUnion(store);
  return store;
}

const reply = (message: WorkerReply): void => parentPort?.postMessage(message);
try {
  const store = await load(workerData);
  reply({ body: '' });
  parentPort?.on('message', ({ query, format }: WorkerRequest) => {
    try {
      reply({ body: String(store.query(query, { results_format: format })) });
    } catch (error) {
      // The thread ends, and a new one loads the files again.
      if (isCrash(error)) throw error;
      reply({ refusal: messageOf(error) });
    }
  });
} catch (error) {
  reply({ loadProblem: asError(error).toJSON() });
}
