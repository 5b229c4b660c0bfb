import { describe } from 'vitest';
import { describeFollowing } from './following.js';

describe('changes on the embedded index', () => describeFollowing({}));
