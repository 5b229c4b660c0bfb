import type { Entity } from '../pipeline/entity.js';
import { distinct } from '../util/collections.js';
import { BatchWriter, type WriteOptions, type Written } from './batch-writer.js';
import { dispatch, workplaceOf } from './dispatch.js';
import type { Effort, IndexJob } from './job.js';
import type { KeySet } from './key-set.js';
import type { Result } from './tally.js';

export interface WriterOptions extends WriteOptions {
  isUrgent?: boolean;
  /** Has the hashes that were stored before the run. */
  surveyed?: Pick<KeySet, 'hashesOf'>;
}

/** Who owns some keys, and a version from before the store was asked. */
interface Owned {
  owners: Map<string, Entity>;
  version: number;
}

interface Attempt {
  options: WriteOptions;
  version: number;
}

/** Has batches written, each attempt under its own version. Any call can be repeated with the same array of keys. */
export class Writer {
  private readonly attempted = new WeakSet<string[]>();

  constructor(
    private readonly effort: Effort,
    private readonly job: IndexJob,
    private readonly options: WriterOptions,
  ) {}

  /** Writes the documents of keys that an entity was found to own, on a worker if there is one. */
  write({ name: entity }: Entity, all: string[], holdsEmpty = false): Promise<Written> {
    const { effort, job } = this;
    return this.writing(all, (keys) =>
      dispatch(effort, job, async () => {
        const attempt = await this.forAnyProcess(keys);
        const touched = keys.filter((key) => job.updates.wasTouched(key));
        // The survey serves the first pass over a key, unless a single update has written it since.
        const surveyed = holdsEmpty && touched.length === 0 ? this.options.surveyed?.hashesOf(keys) : undefined;
        const hashes = surveyed && keys.map((key) => surveyed.get(key) ?? null);
        return { kind: 'write' as const, entity, keys, holdsEmpty, touched, hashes, ...attempt };
      }),
    );
  }

  /** Makes the generation agree with what the store says now about some keys, whoever owns them. */
  async sync(all: string[], known?: Owned): Promise<Result[]> {
    const place = workplaceOf(this.effort, this.job, this.options.isUrgent);
    const { results } = await this.writing(all, (keys) => {
      const { options, version } = this.attempt(keys);
      const owned = keys === all ? known : undefined;
      return new BatchWriter(place, options, owned?.version ?? version).sync(keys, owned?.owners);
    });
    return results;
  }

  /** The same, on a worker if there is one. */
  async syncAnywhere(all: string[]): Promise<Result[]> {
    const { results } = await this.writing(all, (keys) =>
      dispatch(this.effort, this.job, async () => ({
        kind: 'sync' as const,
        keys,
        ...(await this.forAnyProcess(keys)),
      })),
    );
    return results;
  }

  /** A worker cannot see whether the lock is still ours. */
  private async forAnyProcess(keys: string[]): Promise<Attempt> {
    if (!this.options.isDryRun) await this.job.lease.confirm();
    return this.attempt(keys);
  }

  /** An earlier attempt may have written, or may still, so a repeat writes what looks unchanged too. */
  private attempt(keys: string[]): Attempt {
    const { isUrgent: _, surveyed: __, ...options } = this.options;
    if (this.attempted.has(keys)) options.renewsVersions = true;
    this.attempted.add(keys);
    return { options, version: this.job.lease.nextVersion() };
  }

  private writing(keys: string[], write: (keys: string[]) => Promise<Written>): Promise<Written> {
    return this.job.updates.writing(write(keys).then((first) => this.overtake(first, write)));
  }

  /** A version that no holder of the lock gave out comes from another program or a wrong clock, and is not newer. */
  private async overtake(first: Written, write: (keys: string[]) => Promise<Written>): Promise<Written> {
    const { lease } = this.job;
    const ahead = first.superseded.filter(({ by }) => lease.isForeign(by));
    if (ahead.length === 0) return first;
    for (const { by } of ahead) lease.notice(by);
    const keys = distinct(ahead.map(({ key }) => key));
    const { results, empty, superseded } = await write(keys);
    const kept = first.results.filter(({ key }) => !keys.includes(key));
    return { results: [...kept, ...results], empty: [...first.empty, ...empty], superseded };
  }
}
