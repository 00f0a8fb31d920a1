import * as fs from 'node:fs';
import * as path from 'node:path';
import type { Origin } from '../../config/instance';
import { codeOf, fail } from '../../core/errors';
import { closest, suggest } from '../../core/text';
import { enterFolder, readAtMost } from '../../formats/bounded-files';
import { lineAt, readText, withoutBom } from '../../formats/text';
import { releaseConflictHint } from '../releases/names';

/** Changes that are not saved yet: a file's path from the root, and its new text or `null` if it is deleted. */
export type Overlay = ReadonlyMap<string, string | null>;

const MAX_MEGABYTES = 32;
const NOT_DATA =
  /^[.#]|^~\$|~$|^readme(?:\.txt|\.rst|\.adoc)$|^node_modules$|^(?:package|tsconfig.*)\.json$|\.(?:[cm]?[jt]sx?|map|md|bak|orig|rej|sw[op]|tmp|schema\.json)$/i;

/** The sorted paths of the files under `clusters/` that may be meant as data. */
export function listDataFiles(root: string, overlay: Overlay): string[] {
  const isSkipped = (name: string, depth: number): boolean => NOT_DATA.test(name) || (depth === 2 && name === 'files');
  const files = new Set<string>();
  const walk = (folder: string, above: readonly string[]): void => {
    const trail = enterFolder(path.join(root, folder), above, folder);
    for (const entry of attempt(folder, () => fs.readdirSync(path.join(root, folder), { withFileTypes: true }))) {
      if (isSkipped(entry.name, trail.length)) continue;
      const file = `${folder}/${entry.name}`;
      const kind = entry.isSymbolicLink() ? attempt(file, () => fs.statSync(path.join(root, file))) : entry;
      if (kind.isDirectory()) walk(file, trail);
      else if (kind.isFile()) files.add(file);
    }
  };
  if (fs.existsSync(path.join(root, 'clusters'))) walk('clusters', []);
  for (const [file, text] of overlay) {
    if (text === null) files.delete(file);
    else if (file.startsWith('clusters/') && !file.split('/').some(isSkipped)) files.add(file);
  }
  return [...files].sort();
}

/** A data file's text, without a byte-order mark. */
export function readDataFile(root: string, file: string, overlay: Overlay): string {
  const unsaved = overlay.get(file);
  const text = typeof unsaved === 'string' ? withoutBom(unsaved) : readFromDisk(path.join(root, file), file);
  const conflict = text.search(/^(?:<{7}|>{7})(?: |$)/m);
  if (conflict >= 0) {
    fail('the file holds the marks of a merge conflict', {
      file,
      line: lineAt(text, conflict),
      hint: file.endsWith('/rollout.yaml') ? releaseConflictHint(file.split('/')[1] as string) : 'Finish the merge.',
    });
  }
  if (text.startsWith('```')) {
    fail('the file starts with a Markdown code fence', { file, line: 1, hint: 'Delete the lines with ```.' });
  }
  return text;
}

function readFromDisk(absolute: string, file: string): string {
  const bytes =
    attempt(file, () => readAtMost(absolute, MAX_MEGABYTES)) ??
    fail(`the file is larger than ${MAX_MEGABYTES} MiB`, { file, hint: 'Move long values to files/.' });
  return readText(bytes, file, 'Save it as UTF-8; in a spreadsheet, as "CSV UTF-8".');
}

function attempt<T>(file: string, access: () => T): T {
  try {
    return access();
  } catch (thrown) {
    return fail(`it cannot be read (${codeOf(thrown)})`, {
      file,
      hint: 'Check its permissions, or where it links to.',
    });
  }
}

export interface FileRole {
  readonly cluster: string;
  /** Absent for `cluster.yaml`. */
  readonly template?: string;
  /** Given for a file that holds one instance. */
  readonly name?: string;
  readonly format: Origin['format'];
  /** True for the cluster settings that `discover` writes. */
  readonly isDiscovered?: boolean;
}

const LOOKS_LIKE_DATA = /\.(?:ya?ml|json[5cl]?|[ct]sv|xls[xm]?|ods|numbers|toml)(?:\.|$)/i;
const LAYOUT = 'Data files are clusters/<cluster>/<template>.yaml (or .json, .csv) and …/<template>/<name>.yaml.';

/** What a file's path says that it holds. One that looks like data and would not be read is refused. */
export function roleOf(file: string, templates: readonly string[]): FileRole | undefined {
  const [, cluster = '', ...below] = file.split('/');
  const base = file.slice(file.lastIndexOf('/') + 1);
  if (below.length === 1 && base === 'cluster.discovered.yaml') return { cluster, format: 'yaml', isDiscovered: true };
  const [stem = '', ...endings] = base.split('.');
  const ending = endings.join('.').toLowerCase();
  const stems = [...templates, 'cluster'];
  const owner = below.length === 1 ? stem : (below[0] ?? stem);
  if (!LOOKS_LIKE_DATA.test(base) && closest(owner, stems) === undefined) return undefined;
  if (below.length === 0 || below.length > 2) fail('no data file is read at this depth', { file, hint: LAYOUT });
  const isSettings = below.length === 1 && stem === 'cluster';
  if (!isSettings && !templates.includes(owner)) {
    const hint = `${suggest(owner, below.length === 1 ? stems : templates)} Other files go in clusters/${cluster}/files/.`;
    fail(`the fleet has no template "${owner}"`, { file, hint });
  }
  const allowed = ['yaml', 'yml', 'json', ...(below.length === 1 && !isSettings ? ['csv'] : [])];
  if (!allowed.includes(ending)) {
    const meant = allowed.find((one) => ending.split('.').includes(one));
    const hint = meant ? `Rename it to ${stem}.${meant}.` : `Save it as one of: .${allowed.join(', .')}.`;
    fail(`a file named "${base}" is not read`, { file, hint });
  }
  const format = ending === 'yml' ? 'yaml' : (ending as Origin['format']);
  return isSettings ? { cluster, format } : { cluster, format, template: owner, ...(below[1] && { name: stem }) };
}
