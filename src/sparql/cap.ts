/** Probes are no smaller than this, so that a run needs few of them. */
const SMALLEST_PROBE = 1000;

/**
 * Finds the size at which a store cuts answers without saying so. A query that reads no data and has a known number
 * of results shows that the store can give more than it just gave, or else shows its cap.
 */
export class CapDetector {
  /** Answers of this size may have been cut. */
  cap = Number.POSITIVE_INFINITY;
  private proven = 1;
  private probing: Promise<void> | undefined;

  /** `count` asks the store for all results of a pattern that binds `?a` and `?b`, and counts them. */
  constructor(private readonly count: (pattern: string) => Promise<number>) {}

  async isWhole(size: number): Promise<boolean> {
    while (size >= this.proven && size < this.cap) {
      this.probing ??= this.probe(Math.max(SMALLEST_PROBE, size * 1.5)).finally(() => {
        this.probing = undefined;
      });
      await this.probing;
    }
    return size < this.cap;
  }

  /** The store's settings may have changed since it was probed. */
  forget(): void {
    this.cap = Number.POSITIVE_INFINITY;
    this.proven = 1;
  }

  private async probe(size: number): Promise<void> {
    const side = Math.ceil(Math.sqrt(size));
    const values = Array.from({ length: side }, (_, i) => `<urn:x:${i}>`).join(' ');
    const pattern = `VALUES ?a { ${values} } VALUES ?b { ${values} }`;
    let received = await this.count(pattern);
    // A probe that a passing fault has cut would set a false cap, and fail every larger answer.
    if (received < side * side) received = Math.max(received, await this.count(pattern));
    this.proven = received;
    if (received < side * side) this.cap = received;
  }
}
