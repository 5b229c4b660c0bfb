import { targetContract } from './contract.js';
import { describeOnEachServer } from './live.js';

describeOnEachServer('the target contract', (live) => targetContract(() => live.target));
