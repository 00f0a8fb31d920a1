import * as fs from 'node:fs';
import * as path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { LocalChart } from './request';

// `helm template` puts its own APIs, long removed ones included, before those that it is given, and no flag stops it.
// So helm gets a copy of the chart with one more template, which cuts them off before any other template runs.

/** The first of the APIs that helm is given. */
export const FIRST_API = 'cdk8s-fleet/first';

/** Helm renders the deepest path first. A tar header has room for 100 characters. */
export const PRELUDE_PATH = `templates/${'z/'.repeat(34)}cdk8s-fleet.yaml`;

/** A chart's templates share their top-level map, and `.Subcharts` has those of the charts within it. */
const PRELUDE = `{{- define "cdk8s-fleet.capabilities" }}
  {{- $_ := set .chart "Capabilities" .capabilities }}
  {{- range .chart.Subcharts }}
    {{- include "cdk8s-fleet.capabilities" (dict "chart" . "capabilities" $.capabilities) }}
  {{- end }}
{{- end }}
{{- $given := .Capabilities }}
{{- range $index, $api := $given.APIVersions }}
  {{- if eq $api "${FIRST_API}" }}
    {{- $apis := slice $given.APIVersions (add1 $index) }}
    {{- $version := dict "Version" $given.KubeVersion.Version "Major" $given.KubeVersion.Major "Minor" $given.KubeVersion.Minor }}
    {{- $version = merge $version (dict "GitVersion" $given.KubeVersion.GitVersion "String" $given.KubeVersion.String) }}
    {{- $capabilities := dict "APIVersions" $apis "KubeVersion" $version "HelmVersion" $given.HelmVersion }}
    {{- include "cdk8s-fleet.capabilities" (dict "chart" $ "capabilities" $capabilities) }}
  {{- end }}
{{- end }}
chart: {{ printf "%s@%s" .Chart.Name .Chart.Version | quote }}
`;

/** A copy of helm's `KubeVersion` would lose its methods, so the prelude makes a map of it, which Go prints as one. */
export function withPrintedVersions(output: string): string {
  return output.replace(/map\[GitVersion:\S+ Major:\S+ Minor:\S+ String:(\S+) Version:[^\s\]]+\]/g, '$1');
}

/** Writes the copy that helm renders, and gives its path. */
export function writeWithPrelude(files: LocalChart['files'], folder: string): string {
  const archive = files.get('');
  const target = path.join(folder, archive ? 'chart.tgz' : 'chart');
  // Gzip streams and tar entries can both be put one after another, and helm ignores the name of the top folder.
  const written: [string, Buffer | string][] = archive
    ? [['', Buffer.concat([gzipSync(tarEntry(`c/${PRELUDE_PATH}`, PRELUDE)), archive])]]
    : [...files, [PRELUDE_PATH, PRELUDE]];
  for (const [name, bytes] of written) {
    fs.mkdirSync(path.dirname(path.join(target, name)), { recursive: true });
    fs.writeFileSync(path.join(target, name), bytes);
  }
  return target;
}

const BLOCK = 512;

/** A plain file of ASCII text. `tar-stream` cannot be used from a template's `render`, which is synchronous. */
function tarEntry(name: string, text: string): Buffer {
  const entry = Buffer.alloc(BLOCK + Math.ceil(text.length / BLOCK) * BLOCK);
  entry.write(name);
  entry.write(text.length.toString(8), 124);
  // The checksum counts its own field as spaces. The type follows it.
  entry.write('        0', 148);
  entry.write(entry.reduce((sum, byte) => sum + byte, 0).toString(8), 148);
  entry.write(text, BLOCK);
  return entry;
}

/** Whether any file of a chart may match, in packaged charts too. */
export function mayContain(files: LocalChart['files'], pattern: Pick<RegExp, 'test'>): boolean {
  return [...files].some(([name, bytes]) => {
    if (name !== '' && !name.endsWith('.tgz')) return pattern.test(bytes.toString());
    try {
      const text = gunzipSync(bytes, { maxOutputLength: 2 ** 27 }).toString('latin1');
      return pattern.test(text) || text.includes('.tgz\0');
    } catch {
      return true;
    }
  });
}
