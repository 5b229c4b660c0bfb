import { dirname, join } from 'node:path';
import { loadConfig } from '../config/load.js';
import { gather } from '../faults.js';
import type { CasesOptions, CasesReport } from './api.js';
import { offlineEnvironment } from './environment.js';
import { ExpectedDocuments } from './expected-documents.js';
import { runCase } from './judge.js';
import { OfflinePipeline } from './offline.js';
import { readCases } from './read.js';
import { requireReplaceableDocument } from './replaceable.js';

export async function runSuite(config: string | object, options: CasesOptions): Promise<CasesReport> {
  const { cases: named = [], update = false, facets = {} } = options;
  const places = named.length > 0 ? named : [join(typeof config === 'string' ? dirname(config) : '.', 'tests')];
  const loaded = loadConfig(config, offlineEnvironment(config));
  const pipeline = new OfflinePipeline(loaded, facets);
  try {
    const [, all] = await gather([() => pipeline.compile(), () => readCases(places, loaded.config)]);
    if (update) await gather(all.map((one) => () => requireReplaceableDocument(one)));
    const documents = new ExpectedDocuments(update);
    const cases = await gather(all.map((one) => () => runCase(one, pipeline, documents)));
    const failed = cases.filter(({ status }) => status === 'failed').length;
    const counts = { passed: cases.length - failed, failed };
    return { status: failed > 0 ? 'failed' : 'passed', counts, cases, written: documents.save() };
  } finally {
    await pipeline.close();
  }
}
