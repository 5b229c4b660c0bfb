import { describeGraphLimits } from './graph-limits.js';
import { describeSelections } from './selections.js';
import { embeddedLoader } from './support.js';
import { describeTraps } from './traps.js';

const load = embeddedLoader();
describeTraps(load);
describeSelections(load);
describeGraphLimits(load);
