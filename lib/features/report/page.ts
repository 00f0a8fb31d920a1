import * as path from 'node:path';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { toJson } from '../../core/data';
import { sha256 } from '../../core/digest';
import type { ClusterDetails, Overview } from './model';

const ASSETS = path.join(__dirname, '..', '..', '..', 'assets', 'report');

/** Every report starts with this, so that a later run knows that it may replace the file. */
export const REPORT_START = '<!doctype html><html lang="en" data-generator="cdk8s-fleet report">';

/** Encodes data for the page. Base64 has no character with a meaning in HTML, so no value can end its element. */
export function pack(data: Overview | ClusterDetails): string {
  const json = toJson(data);
  return gzipSync(json).toString('base64');
}

/**
 * The whole page. Its policy allows its own script and style, and no request. Its scripts, from `assets/report`, unpack
 * `overview` at once, and a cluster's `details` (from `pack`) when one of its instances is opened.
 */
export function reportPage(overview: Overview, details: ReadonlyMap<string, string>): string {
  const [script, style] = [bundle('main.ts'), bundle('main.css')];
  const policy = [
    "default-src 'none'",
    `script-src ${allowedByHash(script)}`,
    `style-src ${allowedByHash(style)}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  const block = (name: string, packed: string): string =>
    `<script type="text/plain" id="${escapeHtml(name)}">${packed}</script>`;
  return [
    REPORT_START,
    '<head>',
    '<meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>${escapeHtml(overview.name)} · fleet report</title>`,
    // Without an icon, a browser asks the server for one.
    '<link rel="icon" href="data:,">',
    `<style>${style}</style>`,
    '</head>',
    '<body>',
    '<noscript>This report needs JavaScript. Download it, and open the file in a browser.</noscript>',
    block('data', pack(overview)),
    ...[...details].map(([cluster, packed]) => block(`data:${cluster}`, packed)),
    `<script>${script}</script>`,
    '</body>',
    '</html>\n',
  ].join('\n');
}

function bundle(entry: string): string {
  const entryPoints = [path.join(ASSETS, entry)];
  const { outputFiles } = buildSync({ entryPoints, bundle: true, minify: true, write: false, tsconfigRaw: {} });
  return outputFiles.map((file) => file.text.trim()).join('');
}

function allowedByHash(text: string): string {
  return `'sha256-${sha256(text).toString('base64')}'`;
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
