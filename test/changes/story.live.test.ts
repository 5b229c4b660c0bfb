import { afterAll, it } from 'vitest';
import { updateData } from '../servers/load.js';
import { describeWith } from '../servers/suites.js';
import { deleteIndices } from '../support/search.js';
import { checkStories, MODES } from './story.js';

const RUNS = Number(process.env.STORY_RUNS ?? 4);

/** A line of N-Quads as part of an update. */
const inGraph = (line: string) =>
  line.replace(/^(.*) (<[^ ]*\/g\d>) \.$/, (all, triple, graph) =>
    triple.split(' ').length > 2 ? `GRAPH ${graph} { ${triple} }` : all,
  );

describeWith(['fuseki', 'opensearch'], 'changes from Fuseki to OpenSearch', (urls) => {
  afterAll(() => deleteIndices(urls.opensearch, 'story-'));
  const setData = (lines) =>
    updateData('fuseki', urls.fuseki, `DROP ALL ; INSERT DATA { ${lines.map(inGraph).join('\n')} }`);
  const config = { sparql: { url: urls.fuseki }, elasticsearch: { url: urls.opensearch } };

  it.for(MODES)('leave what a rebuild gives, %s', { timeout: RUNS * 60_000 }, (mode) =>
    checkStories(mode, RUNS, setData, config),
  );
});
