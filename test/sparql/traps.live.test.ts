import { stores } from '../servers/index.js';
import { describeWith } from '../servers/suites.js';
import { describeGraphLimits } from './graph-limits.js';
import { describeSelections } from './selections.js';
import { serverLoader } from './support.js';
import { describeTraps } from './traps.js';

for (const name of stores) {
  describeWith([name], name, (urls) => {
    const load = serverLoader(name, urls[name]);
    describeTraps(load, name === 'virtuoso' ? ['MINUS that shares only the URI removes nothing'] : []);
    describeSelections(load);
    describeGraphLimits(load);
  });
}
