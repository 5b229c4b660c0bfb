// Writes 100 documents, one at a time, to the index "shared": embedded-writer.ts STATE_DIR KEY_PREFIX
import { EmbeddedTarget } from '../../src/targets/embedded/target.js';
import { draft, put, schemaOf } from './support.js';

const [stateDir = '', prefix = ''] = process.argv.slice(2);
const target = new EmbeddedTarget(stateDir);
const index = target.index({ name: 'shared', schema: schemaOf({}), fingerprint: '' });
for (let n = 0; n < 100; n++) await put(index, [draft(`${prefix}${n}`)]);
await target.close();
