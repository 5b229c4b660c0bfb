export type Row = Record<string, string>;

/** A figure that could not be measured is shown as a dash. */
export function number(value: number, digits = 0): string {
  if (!Number.isFinite(value)) return '–';
  return value.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

export const times = (ratio: number) => `${number(ratio, 2)}×`;

export function spread(values: number[], digits = 0): string {
  return values.length < 2 ? '' : `${number(Math.min(...values), digits)}–${number(Math.max(...values), digits)}`;
}

/** A Markdown table whose columns are the keys of the rows. Columns of figures are set right. */
export function table(rows: Row[]): string {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const line = (cells: string[]) => `| ${cells.join(' | ')} |`;
  const rules = columns.map((name) => (rows.some((row) => /^[a-z`]/i.test(row[name] ?? '')) ? '---' : '--:'));
  return [columns, rules, ...rows.map((row) => columns.map((name) => row[name] ?? ''))].map(line).join('\n');
}

export function progress(message: string): void {
  console.error(`[${number(process.uptime()).padStart(4)} s] ${message}`);
}
