import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

const licence = readFileSync('node_modules/preact/LICENSE', 'utf8');

await build({
  entryPoints: ['console.tsx', 'console.css', 'index.html', 'icon.svg'].map((file) => `src/console/${file}`),
  outdir: 'dist/console',
  loader: { '.html': 'copy', '.svg': 'copy' },
  banner: { js: `/*! Includes Preact.\n\n${licence}*/` },
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  logLevel: 'warning',
});
