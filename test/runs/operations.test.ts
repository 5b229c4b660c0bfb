import { describe } from 'vitest';
import { guaranteesSuite } from './guarantees.js';
import { operationsSuite } from './operations.js';

describe('operations on the embedded index', () => operationsSuite({}));
describe('guarantees on the embedded index', () => guaranteesSuite({}));
