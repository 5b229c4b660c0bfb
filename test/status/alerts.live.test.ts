import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { fetchPromtool } from '../servers/promtool.js';
import { describeWithProgram } from '../servers/suites.js';
import { ROOT } from '../support/cli.js';
import { project, things } from '../support/project.js';

const read = (name) => readFileSync(join(ROOT, name), 'utf8');
const namesIn = (text) => [...new Set(text.match(/\bindex_orchestrator_\w+/g))];

describeWithProgram('apt-get', 'promtool', () => {
  let program: string;
  beforeAll(async () => {
    program = await fetchPromtool();
  });
  const promtool = (args, input?) => {
    const { status, stdout, stderr } = spawnSync(program, args, { cwd: join(ROOT, 'deploy'), input, encoding: 'utf8' });
    expect(status, stdout + stderr).toBe(0);
  };

  it('passes the rules and their tests, which cover each of them', () => {
    promtool(['check', 'rules', 'alerts.yaml']);
    promtool(['test', 'rules', 'alerts.test.yaml']);
    for (const [, name] of read('deploy/alerts.yaml').matchAll(/- alert: (\w+)/g))
      expect(read('deploy/alerts.test.yaml')).toContain(`- alertname: ${name}\n`);
  });

  it('passes our metrics, among which are all that a rule names', async () => {
    const { orchestrator } = await project({
      data: things(2),
      config: { sparql: { files: ['data.trig'], watch: true } },
    });
    await orchestrator.indexAll();
    await orchestrator.follow();
    const text = await orchestrator.metrics();
    promtool(['check', 'metrics'], text);
    const named = namesIn(read('deploy/alerts.yaml'));
    expect(named).not.toEqual([]);
    expect(namesIn(text.replace(/^#.*/gm, ''))).toEqual(expect.arrayContaining(named));
  });
});
