import { type SealedDocument, sizeOf } from '../documents/document.js';
import type { Timings } from '../documents/timings.js';
import { OrchestratorError } from '../errors.js';
import { type Built, type Entity, Failed } from '../pipeline/entity.js';
import { invalidIri, isIri } from '../rdf/iri.js';
import type { IndexJob } from './job.js';
import type { Result } from './tally.js';

export interface Ready extends Built {
  document: SealedDocument;
}

/** Takes a batch of an entity's keys, legal or not, as far as their sealed documents. */
export async function buildBatch(
  job: IndexJob,
  entity: Entity,
  keys: string[],
  timings: Timings,
  isUrgent = false,
): Promise<{ ready: Ready[]; failed: Result[] }> {
  const ready: Ready[] = [];
  const failed: Result[] = [];
  const fail = (key: string, outcome: Failed): unknown => failed.push({ key, entity: entity.name, outcome });
  const legal: string[] = [];
  for (const key of keys) {
    if (isIri(key)) legal.push(key);
    else fail(key, new Failed('select', invalidIri(key)));
  }
  const giveWay = async (): Promise<unknown> => !isUrgent && job.updates.giveWay();
  await giveWay();
  const all = legal.length > 0 ? await entity.build(legal, timings) : [];
  await giveWay();
  for (const [i, built] of all.entries()) {
    const key = legal[i] as string;
    if (built instanceof Failed) {
      fail(key, built);
      continue;
    }
    const document = timings.of('seal', () => job.plan.index.seal(built.draft));
    const bytes = sizeOf(document.parts);
    if (bytes <= job.maxDocumentBytes)
      ready.push({ ...built, document, warnings: [...built.warnings, ...document.warnings] });
    else {
      const message = `The document has ${bytes} bytes, and the limit is ${job.maxDocumentBytes}.`;
      const remedy = 'Leave its largest fields out of the shapes, or raise `max_document_bytes`.';
      fail(key, new Failed('write', new OrchestratorError('document_too_large', message, remedy)));
    }
  }
  return { ready, failed };
}
