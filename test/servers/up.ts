// Keeps servers up for a developer's loop, until a signal ends this process: npx tsx test/servers/up.ts [NAME...]
import { parseServerName, pidVariable, searchServers, startServer, stores, urlVariable } from './index.js';

const requested = process.argv.slice(2).map(parseServerName);
const names = requested.length > 0 ? requested : [...searchServers, ...stores, 'kafka' as const];

await Promise.all(
  names.map(async (name) => {
    const { url, pid } = await startServer(name);
    console.log(`export ${urlVariable(name)}=${url}`);
    if (pid) console.log(`export ${pidVariable(name)}=${pid}`);
  }),
);
console.error('Ready. Press Ctrl-C to stop.');
