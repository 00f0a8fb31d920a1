import * as fs from 'node:fs';
import * as path from 'node:path';
import { codeOf, fail } from '../../core/errors';
import { enterFolder, readAtMost } from '../../formats/bounded-files';
import { lineAt, readText, withoutBom } from '../../formats/text';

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
      hint: 'Finish the merge.',
    });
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
