import { z } from 'zod';
import { OrchestratorError, type Place } from '../errors.js';
import type { KeyPath } from './yaml.js';

/** An option whose value the loader could not use. */
export interface Gap {
  path: KeyPath;
  fault: OrchestratorError;
}

/** A spot in the configuration, which can say where it was written. */
export class Site {
  constructor(
    private readonly placeOf: (path: KeyPath) => Place,
    private readonly path: KeyPath = [],
    private readonly gaps: readonly Gap[] = [],
  ) {}

  at(...path: KeyPath): Site {
    return new Site(this.placeOf, [...this.path, ...path], this.gaps);
  }

  /** The same spot, in a configuration with one more option that cannot be used. */
  lacking(path: KeyPath, fault: OrchestratorError): Site {
    return new Site(this.placeOf, this.path, [...this.gaps, { path, fault }]);
  }

  get place(): Place {
    return this.placeOf(this.path);
  }

  /** Why what stands here, in whole or in part, is not what the user meant. */
  get fault(): OrchestratorError | undefined {
    return this.gaps.find(({ path }) => path.every((key, i) => i >= this.path.length || key === this.path[i]))?.fault;
  }

  /** Stops a step that needs this option with the loader's own fault, which counts once, so that no other follows from it. */
  requireSound(): void {
    const { fault } = this;
    if (fault) throw fault;
  }

  error(message: string, remedy: string): OrchestratorError {
    const name = z.core.toDotPath([...this.path]);
    return new OrchestratorError('config_invalid', name ? `${name}: ${message}` : message, remedy, this.place);
  }
}
