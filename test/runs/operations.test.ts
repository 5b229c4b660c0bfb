import { describe } from 'vitest';
import { operationsSuite } from './operations.js';

describe('operations on the embedded index', () => operationsSuite({}));
