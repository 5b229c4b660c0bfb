import { type SearchServer, typeOf } from '../../elasticsearch/client.js';
import type { JsonObject } from '../../util/json.js';
import type { LockRecord } from '../target.js';
import { isMissingIndex, pathOf, refusal, succeeded } from './api.js';

/** Hidden, so that no reader's wildcard finds it. */
const SETTINGS = { hidden: true, number_of_shards: 1, auto_expand_replicas: '0-1' };

interface Stored {
  _seq_no: number;
  _primary_term: number;
  _source: JsonObject;
}

const revisionOf = ({ _seq_no, _primary_term }: Stored): string =>
  `if_seq_no=${_seq_no}&if_primary_term=${_primary_term}`;

/** One document in a small index of its own, which outlives every generation. */
export function elasticsearchLock(server: SearchServer, name: string): LockRecord {
  const index = `${name}.orchestrator-lock`;
  const path = pathOf(index, '/_doc/lock');

  async function createIndex(settings?: object): Promise<void> {
    const answer = await server.request({
      method: 'PUT',
      path: pathOf(index),
      body: { settings, mappings: { enabled: false } },
    });
    if (succeeded(answer) || typeOf(answer.body) === 'resource_already_exists_exception') return;
    // A serverless product takes no such settings.
    if (!settings) throw refusal(server, `create ${index}`, answer);
    await createIndex();
  }

  return {
    async read() {
      const answer = await server.request({ method: 'GET', path });
      if (isMissingIndex(answer.body)) await createIndex(SETTINGS);
      if (answer.status === 404) return undefined;
      if (!succeeded(answer)) throw refusal(server, `read ${index}`, answer);
      return { revision: revisionOf(answer.body as Stored), value: (answer.body as Stored)._source };
    },
    async replace(revision, body) {
      const answer = await server.request({ method: 'PUT', path: `${path}?${revision ?? 'op_type=create'}`, body });
      if (answer.status === 409) return undefined;
      if (!succeeded(answer)) throw refusal(server, `write to ${index}`, answer);
      return revisionOf(answer.body as Stored);
    },
  };
}
