import * as fs from 'node:fs';
import * as path from 'node:path';
import type { StringMap } from '../../core/data';
import { readText } from '../../formats/text';

/** Always loaded with `require`, so that the user's code and this library share one copy of each. */
export const SHARED_PACKAGES: readonly string[] = ['cdk8s', 'cdk8s-fleet', 'cdk8s-plus-28', 'constructs', 'zod'];

/** `zod` for `zod/v4`. */
export function packageOf(specifier: string): string {
  return specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
}

/** The version that code in a folder gets. A shared package that the project lacks comes from this installation. */
export function installedVersion(name: string, folder: string): string | undefined {
  let manifest = findManifest(name, folder);
  if (name === 'cdk8s-fleet') manifest ??= path.join(__dirname, '../../../package.json');
  if (SHARED_PACKAGES.includes(name)) manifest ??= findManifest(name, __dirname);
  return manifest && JSON.parse(readText(fs.readFileSync(manifest), manifest)).version;
}

function findManifest(name: string, folder: string): string | undefined {
  const file = path.join(folder, 'node_modules', name, 'package.json');
  if (fs.existsSync(file)) return file;
  return path.dirname(folder) === folder ? undefined : findManifest(name, path.dirname(folder));
}

/** Describes each package that semantic versioning no longer promises to work with a release's code. */
export function packageDrift(recorded: StringMap, folder: string): string[] {
  return Object.entries(recorded).flatMap(([name, then]) => {
    const now = installedVersion(name, folder);
    return now === undefined || isCompatible(then, now) ? [] : [`${name} ${then} (now ${now})`];
  });
}

/** Another major version may break the code, as may another minor before 1.0; an older minor may lack what it calls. */
function isCompatible(then: string, now: string): boolean {
  if (then === now) return true;
  const coerce = require('semver/functions/coerce') as typeof import('semver/functions/coerce');
  const [recorded, installed] = [coerce(then), coerce(now)];
  if (recorded === null || installed === null || recorded.major !== installed.major) return false;
  return recorded.major === 0 ? installed.minor === recorded.minor : installed.minor >= recorded.minor;
}
