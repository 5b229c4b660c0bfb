import type { SharedPace } from '../network/gate.js';
import { digest } from '../targets/seal.js';
import type { Link } from './link.js';

/** BullMQ's own limiter counts jobs, and a job makes any number of requests. */
const RESERVE = `
  local time = redis.call('TIME')
  local now = time[1] * 1000 + time[2] / 1000
  local start = math.max(now, tonumber(redis.call('GET', KEYS[1]) or 0))
  local next = start + tonumber(ARGV[1])
  redis.call('SET', KEYS[1], string.format('%.3f', next), 'PX', math.ceil(next - now) + 1000)
  return math.ceil(start - now)`;

/** Spaces the requests of all processes to one server. While the queue is away, each keeps the limit by itself. */
export function sharedPace(link: Link): SharedPace {
  return async (server, intervalMs) => {
    if (link.isAway) return 0;
    const key = link.key(`pace:${digest(server)}`);
    return link.ask((redis) => redis.eval(RESERVE, 1, key, intervalMs)).then(Number, () => 0);
  };
}
