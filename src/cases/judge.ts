import { displayPath } from '../config/resources.js';
import { OrchestratorError } from '../errors.js';
import { distinct } from '../util/collections.js';
import type { CaseResult } from './api.js';
import { checkPaths, checkWarnings, impossible, requireFallible } from './assertions.js';
import { difference, differences } from './differences.js';
import type { ExpectedDocuments } from './expected-documents.js';
import { notesOn } from './notes.js';
import type { Build, OfflinePipeline } from './offline.js';
import { type Case, needsDocument } from './read.js';

type Verdict = Partial<Pick<CaseResult, 'differences' | 'error' | 'notes'>>;

/** Builds a case's document, and holds it against what the case expects. Throws if the case itself is wrong. */
export async function runCase(one: Case, pipeline: OfflinePipeline, documents: ExpectedDocuments): Promise<CaseResult> {
  const started = performance.now();
  const build = await pipeline.build(one);
  requireFallible(one, build);
  const notes = notesOn(one, build);
  const { differences: found = [], error, notes: hints = [] } = await judge(one, build, documents);
  const hasFailed = found.length > 0 || error !== undefined;
  return {
    name: one.name,
    file: one.file,
    // Finding a line parses the whole file, which is too dear for each of hundreds of cases.
    ...(hasFailed && { line: one.site.place.line }),
    uri: one.uri,
    ...(build.entity && { entity: build.entity }),
    status: hasFailed ? 'failed' : 'passed',
    differences: found,
    ...(error && { error }),
    warnings: build.warnings,
    notes: distinct([...notes, ...hints]),
    durationMs: Math.round(performance.now() - started),
  };
}

async function judge(one: Case, build: Build, documents: ExpectedDocuments): Promise<Verdict> {
  const { expect, uri } = one;
  const { selected, error, document } = build;
  if (selected === undefined) return { error };
  if (selected !== (expect.selected ?? true)) {
    const notes: string[] = [];
    for (const { name, selection } of selected ? [] : build.candidates)
      notes.push(`For the entity "${name}": ${await selection.whyNot(uri)}`);
    const message = selected ? `the entity "${build.entity}" selects the URI` : 'the URI is not selected';
    return { differences: [difference('(selected)', message, !selected, selected)], notes };
  }
  if (expect.error) {
    if (error?.code === expect.error) return {};
    const message = error ? 'the build fails in another way' : 'the build does not fail';
    return { differences: [difference('(error)', message, expect.error, error?.code)], error };
  }
  // No run builds what is not selected, so a draft may be as broken as it likes.
  if (!selected && !needsDocument(expect) && !expect.warnings) return {};
  if (!document) return { error };

  const ofPaths = checkPaths(expect, document);
  const found = [...ofPaths, ...checkWarnings(expect, build.warnings)];
  const notes = ofPaths.flatMap(({ path }) => {
    const remedy = impossible(path, one, build);
    return remedy ? `No document can have "${path}". ${remedy}` : [];
  });
  if (!expect.document) return { differences: found, notes };
  // A document that breaks the case's other assertions is not one to expect.
  const expected = documents.expected(expect.document, found.length === 0 ? document : undefined);
  if (expected) return { differences: [...found, ...differences('', expected, document)], notes };
  const missing = new OrchestratorError(
    'file_missing',
    `There is no expected document ${displayPath(expect.document)}.`,
    'Write it with --update, once the other assertions of the case hold, and read it.',
  );
  return { differences: found, notes, error: missing.toJSON() };
}
