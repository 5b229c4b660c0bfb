import type { JSX } from 'preact';

const circle = (x: number, y: number, r: number): string =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** Strokes on a grid of 20. */
const PATHS = {
  overview: 'M3 3h6v8H3zM12 3h5v4h-5zM12 10h5v7h-5zM3 14h6v3H3z',
  pulse: 'M2 10h3.5L8 4l4 12 2.5-6H18',
  search: `${circle(9, 9, 5.5)}M13 13l4.5 4.5`,
  document: 'M5 2.5h6.5L15.5 6.5v11H5zM11 2.5V7h4.5M7.5 11h5M7.5 14h3',
  code: 'M6.5 6 2.5 10l4 4M13.5 6l4 4-4 4M11.2 4 8.8 16',
  light: `${circle(10, 10, 3.2)}M10 2v1.5M10 16.5V18M2 10h1.5M16.5 10H18M4.3 4.3l1.1 1.1M14.6 14.6l1.1 1.1M4.3 15.7l1.1-1.1M14.6 5.4l1.1-1.1`,
  dark: 'M16.5 12A7 7 0 0 1 8 3.5a7 7 0 1 0 8.5 8.5z',
  play: 'M6 4v12l10-6z',
  close: 'M5.5 5.5l9 9M14.5 5.5l-9 9',
  good: `${circle(10, 10, 7.5)}M6.8 10.2l2.2 2.2 4.2-4.6`,
  bad: `${circle(10, 10, 7.5)}M10 6v4.5M10 13.6v.1`,
  outside: 'M8 4.5H4.5v11h11V12M11.5 3.5h5v5M16.5 3.5 9.5 10.5',
  filter: 'M3 5h14M6 10h8M8.5 15h3',
  lock: 'M4.5 9h11v8h-11zM7 9V6a3 3 0 0 1 6 0v3',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
