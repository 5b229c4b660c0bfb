/** How many answers it takes before a refused size is tried again, and the factor by which that grows each time. */
const PATIENCE = 8;

/**
 * The size of request that a store takes. It doubles back to `most` after a refusal, which may have been a passing
 * fault, but tries a size that keeps being refused ever more rarely.
 */
export class Ceiling {
  refusals = 0;
  private refusedAt = Number.POSITIVE_INFINITY;
  private patience = PATIENCE;
  private streak = 0;

  constructor(
    public size: number,
    private readonly most = size,
  ) {}

  took(size: number): void {
    if (size >= this.refusedAt) this.refusedAt = Number.POSITIVE_INFINITY;
    // A request far below the ceiling says nothing about it.
    if (size * 2 <= this.size) return;
    const next = Math.min(this.most, this.size * 2);
    if (next >= this.refusedAt && ++this.streak < this.patience) return;
    this.size = next;
    this.streak = 0;
  }

  refused(size: number, fallback: number): void {
    this.refusals++;
    this.patience = size * 2 > this.refusedAt ? this.patience * PATIENCE : PATIENCE;
    this.refusedAt = size;
    this.size = fallback;
    this.streak = 0;
  }
}
