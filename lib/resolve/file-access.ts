import * as path from 'node:path';
import { fail } from '../core/errors';
import { quote } from '../core/text';

/** Makes the `file()` function for a folder under the root. A path may come from a value, so it cannot lead out. */
export function fileResolver(
  root: string | undefined,
  folder: string,
  frozenFolder?: string,
): (file: string) => string {
  return (file) => {
    if (root === undefined) {
      const hint = "Give defineFleet a root: path.join(__dirname, '..').";
      fail(`file(${quote(file)}) needs the fleet's root`, { hint });
    }
    const base = frozenFolder ?? path.join(root, folder);
    const resolved = path.resolve(base, file);
    if (resolved !== base && !resolved.startsWith(base + path.sep)) {
      fail(`file(${quote(file)}) leads out of ${folder}/`, { hint: `Put the file in ${folder}/.` });
    }
    return resolved;
  };
}
