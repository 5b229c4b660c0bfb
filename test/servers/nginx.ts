import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, LOOPBACK, launch, type Server } from './process.js';

const TEMPORARY = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];

/** Starts the nginx on the path, with these `location` blocks. Declare its suite with `describeWithProgram`. */
export function startNginx(locations: string): Promise<Server> {
  return launch('nginx', async (folder) => {
    const address = `${LOOPBACK}:${await freePort()}`;
    const file = join(folder, 'nginx.conf');
    // Without a master there is no worker of another user, who could not write to the folder.
    writeFileSync(
      file,
      `daemon off; master_process off; pid nginx.pid; error_log stderr;
      events {}
      http {
        access_log off;
        ${TEMPORARY.map((kind) => `${kind}_temp_path ${kind};`).join(' ')}
        server {
          listen ${address};
          location = /nginx-ready { return 204; }
          ${locations}
        }
      }`,
    );
    const url = `http://${address}`;
    return { command: 'nginx', args: ['-p', folder, '-c', file, '-e', 'stderr'], url, readyUrl: `${url}/nginx-ready` };
  });
}
