import { cpSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { isRoot } from '../servers/cache.js';
import { run } from '../servers/process.js';

/** What a Dockerfile's last stage would be. */
export interface Image {
  /** Stands for its `/`. */
  root: string;
  cwd: string;
  env: Record<string, string>;
  user: string;
  volumes: string[];
  ports: number[];
  /** By ENTRYPOINT, CMD and HEALTHCHECK. */
  commands: Record<string, string[]>;
}

function linesOf(file: string): string[] {
  const lines = readFileSync(file, 'utf8').replaceAll('\\\n', '').split('\n');
  return lines.filter((line) => line.trim() !== '' && !line.startsWith('#'));
}

/** The last rule that matches decides. */
function ignoring(context: string): (path: string) => boolean {
  const rules = linesOf(join(context, '.dockerignore'));
  const glob = rules.find((rule) => rule !== '*' && /[*?[]/.test(rule));
  if (glob) throw new Error(`The replay cannot read the pattern ${glob}`);
  return (path) => {
    const matches = (rule: string): boolean =>
      rule === '*' || `${relative(context, path)}/`.startsWith(`${rule.replace(/^!/, '')}/`);
    return rules.findLast(matches)?.startsWith('!') === false;
  };
}

/**
 * Follows a Dockerfile without an engine, with a folder for each stage. RUN uses the programs in `path`, and must keep
 * to its working folder.
 */
export async function replay(context: string, folder: string, path: string): Promise<Image> {
  const isIgnored = ignoring(context);
  const stages = new Map<string, Image>();
  let image = {} as Image;
  for (const line of linesOf(join(context, 'Dockerfile'))) {
    const [instruction = '', ...words] = line.split(/\s+/);
    const rest = line.slice(instruction.length).trim();
    switch (instruction) {
      case 'FROM': {
        const root = join(folder, String(stages.size));
        image = { root, cwd: root, env: {}, user: '0:0', volumes: [], ports: [], commands: {} };
        stages.set(words[2] ?? '', image);
        break;
      }
      case 'WORKDIR':
        image.cwd = join(image.root, rest);
        mkdirSync(image.cwd, { recursive: true });
        break;
      case 'COPY': {
        const stage = stages.get(/^--from=(\S+)/.exec(rest)?.[1] as string);
        const target = words.at(-1) as string;
        for (const name of words.slice(stage ? 1 : 0, -1)) {
          const source = join(stage?.root ?? context, name);
          const filter = (one: string): boolean => Boolean(stage) || !isIgnored(one);
          if (!filter(source)) throw new Error(`.dockerignore hides ${name} from: ${line}`);
          const inner = target.endsWith('/') && statSync(source).isFile() ? basename(source) : '';
          cpSync(source, join(image.cwd, target, inner), { recursive: true, verbatimSymlinks: true, filter });
        }
        break;
      }
      case 'RUN': {
        // Only root can give a file away.
        const script = isRoot ? rest : rest.replace(/ -[og] \d+/g, '');
        const env = Object.entries({ ...image.env, PATH: path }).map(([name, value]) => `${name}=${value}`);
        await run('env', ['-u', 'NODE_ENV', ...env, 'sh', '-c', script], image.cwd);
        break;
      }
      case 'ENV':
        Object.assign(image.env, Object.fromEntries(words.map((word) => word.split('='))));
        break;
      case 'USER':
        image.user = rest;
        break;
      case 'VOLUME':
        image.volumes.push(rest);
        break;
      case 'EXPOSE':
        image.ports.push(Number(rest));
        break;
      case 'ENTRYPOINT':
      case 'CMD':
      case 'HEALTHCHECK':
        image.commands[instruction] = JSON.parse(rest.slice(rest.indexOf('[')));
        break;
      default:
        throw new Error(`The replay cannot follow: ${line}`);
    }
  }
  return image;
}
