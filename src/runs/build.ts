import { type SealedDocument, sizeOf } from '../documents/document.js';
import type { Timings } from '../documents/timings.js';
import { OrchestratorError } from '../errors.js';
import { type Built, type Entity, Failed } from '../pipeline/entity.js';
import type { IndexPlan } from '../pipeline/index-plan.js';
import { invalidIri, isIri } from '../rdf/iri.js';
import type { Result } from './tally.js';

/** What the work on one batch has around it, in the process of its run or on a worker. */
export interface Workplace {
  plan: IndexPlan;
  maxDocumentBytes: number;
  timings: Timings;
  /** To call before heavy work. */
  giveWay(): Promise<void>;
  /** To call before each change. Throws if that may no longer be made. */
  confirm(): Promise<void>;
}

export interface Ready extends Built {
  document: SealedDocument;
}

/** Takes a batch of an entity's keys, legal or not, as far as their sealed documents. */
export async function buildBatch(
  { plan, maxDocumentBytes, timings, giveWay }: Workplace,
  entity: Entity,
  keys: string[],
): Promise<{ ready: Ready[]; failed: Result[] }> {
  const ready: Ready[] = [];
  const failed: Result[] = [];
  const fail = (key: string, outcome: Failed): unknown => failed.push({ key, entity: entity.name, outcome });
  const legal: string[] = [];
  for (const key of keys) {
    if (isIri(key)) legal.push(key);
    else fail(key, new Failed('select', invalidIri(key)));
  }
  await giveWay();
  const all = legal.length > 0 ? await entity.build(legal, timings) : [];
  await giveWay();
  for (const [i, built] of all.entries()) {
    const key = legal[i] as string;
    if (built instanceof Failed) {
      fail(key, built);
      continue;
    }
    const document = timings.of('seal', () => plan.index.seal(built.draft));
    const bytes = sizeOf(document.parts);
    if (bytes <= maxDocumentBytes)
      ready.push({ ...built, document, warnings: [...built.warnings, ...document.warnings] });
    else {
      const message = `The document has ${bytes} bytes, and the limit is ${maxDocumentBytes}.`;
      const remedy = 'Leave its largest fields out of the shapes, or raise `max_document_bytes`.';
      fail(key, new Failed('write', new OrchestratorError('document_too_large', message, remedy)));
    }
  }
  return { ready, failed };
}
