import { number } from './format.js';
import { STORES } from './options.js';
import { type Headline, INDEXERS } from './parts/headline.js';
import { medianOf } from './statistics.js';

const WIDTH = 720;
const MARGIN = 20;
const HEADER = 72;
const BARS = { left: 260, longest: 390, height: 16, step: 22, groupGap: 16 };
/** The chart has its own background, because a page's theme need not be the one that the browser prefers. */
const STYLE = `
  text { font: 13px system-ui, sans-serif; fill: #1f2328 }
  .strong { font-weight: 600 } .title { font-size: 16px } .quiet { fill: #59636e }
  .paper { fill: #fff } .ours { fill: #0969da } .other { fill: #a8b1bb }
  @media (prefers-color-scheme: dark) {
    text { fill: #e6edf3 } .quiet { fill: #9ea7b3 }
    .paper { fill: #0d1117 } .ours { fill: #4493f8 } .other { fill: #59636e }
  }
`;

const label = (x: number, y: number, style: string, content: string, anchor = 'start') =>
  `<text x="${x}" y="${y}" class="${style}" text-anchor="${anchor}">${content}</text>`;

/** A bar for each store and indexer. The embedded run does other work, so it is drawn only when it is alone. */
export function chart(headline: Headline, count: number): string {
  const compared = Object.entries(headline).filter(([store]) => store !== 'embedded');
  const groups = (compared.length > 0 ? compared : Object.entries(headline)).map(([store, all]) => ({
    store,
    bars: Object.entries(all).map(([indexer, runs]) => ({ indexer, rate: medianOf(runs, 'rate') })),
  }));
  const fastest = Math.max(...groups.flatMap(({ bars }) => bars.map(({ rate }) => rate)));
  const title = 'Documents indexed per second';
  const target = compared.length > 0 ? 'OpenSearch' : 'the embedded index';
  const shapes = [
    label(MARGIN, 30, 'strong title', title),
    label(MARGIN, 50, 'quiet', `A catalog of ${number(count)} datasets into ${target}. Longer is better.`),
  ];

  let y = HEADER;
  for (const { store, bars } of groups) {
    shapes.push(label(MARGIN, y + 13, 'strong', STORES[store]));
    for (const { indexer, rate } of bars) {
      const [fill, style] = indexer === 'ours' ? ['ours', 'strong'] : ['other', 'quiet'];
      const width = Math.max(1, Math.round((rate / fastest) * BARS.longest));
      shapes.push(
        label(BARS.left - 8, y + 13, style, INDEXERS[indexer], 'end'),
        `<rect x="${BARS.left}" y="${y}" width="${width}" height="${BARS.height}" rx="2" class="${fill}"/>`,
        label(BARS.left + width + 6, y + 13, style, number(rate)),
      );
      y += BARS.step;
    }
    y += BARS.groupGap;
  }
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y}" viewBox="0 0 ${WIDTH} ${y}" role="img">
<title>${title}</title>
<style>${STYLE}</style>
<rect width="${WIDTH}" height="${y}" rx="6" class="paper"/>
${shapes.join('\n')}
</svg>
`;
}
