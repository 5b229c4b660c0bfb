/** Answers are private and soon stale, and hold data that no browser may take for a page. */
export const API_HEADERS = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };

/** Whether an `Accept` header rates HTML above JSON, as that of a browser's address bar does. */
export function prefersHtml(accept = ''): boolean {
  const weights = new Map(
    accept
      .toLowerCase()
      .split(',')
      .map((range) => [range.split(';')[0]?.trim(), Number(/;\s*q=([\d.]+)/.exec(range)?.[1] ?? 1)]),
  );
  const weightOf = (type: string, subtype: string): number =>
    weights.get(`${type}/${subtype}`) ?? weights.get(`${type}/*`) ?? weights.get('*/*') ?? 0;
  return weightOf('text', 'html') > weightOf('application', 'json');
}
