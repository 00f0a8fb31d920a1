import * as fs from 'node:fs';
import * as path from 'node:path';
import { isMap } from '../../core/data';
import { fail, problemsOf } from '../../core/errors';
import type { Problems } from '../../core/field';
import { warning } from '../../core/problem';
import { listSome } from '../../core/text';
import { type Overlay, readDataFile } from '../files/data-folder';
import { documentsOf } from '../files/entries';
import type { DefaultsLayer } from '../model';
import type { HeldDefaults } from '../releases';
import { oldDefaultsFileOf, releasesFolderOf, valuesFileOf } from '../releases/names';
import { readStoredDefaults } from '../releases/stored-defaults';
import type { Rollout } from '../rollout/model';

/** The values that `release` keeps beside a template. */
export interface TemplateFiles {
  /** What `release --set` has stored, as one entry or none. */
  readonly values: readonly DefaultsLayer[];
  /** For the releases of the first format, which hold none. */
  readonly ofOldReleases?: HeldDefaults | undefined;
}

export function readTemplateFiles(rollout: Rollout, root: string, overlay: Overlay, problems: Problems): TemplateFiles {
  const { name } = rollout.template;
  function read<Result>(file: string, parse: (text: string, file: string) => Result): Result | undefined {
    const exists = overlay.has(file) ? overlay.get(file) !== null : fs.existsSync(path.join(root, file));
    try {
      return exists ? parse(readDataFile(root, file, overlay), file) : undefined;
    } catch (thrown) {
      problems.list.push(...problemsOf(thrown));
      return undefined;
    }
  }
  const values = read(valuesFileOf(name), (text, file) => [parseValuesFile(text, file, name)]) ?? [];
  const ofOldReleases = read(oldDefaultsFileOf(name), (text, file) => ({
    file,
    stored: readStoredDefaults(text, file),
  }));
  const old = [...rollout.pinned].flatMap(([release, { defaults }]) => (defaults ? [] : release));
  if (ofOldReleases === undefined && old.length > 0) {
    const message = `no \`defaults\` are frozen for ${listSome(old)}, so a change to them reaches every wave at once`;
    const hint = `Run "cdk8s-fleet release ${name}" before you change them. That restarts nothing.`;
    problems.list.push(warning(message, { file: releasesFolderOf(name), hint }));
  }
  return { values, ofOldReleases };
}

function parseValuesFile(text: string, file: string, template: string): DefaultsLayer {
  const [entry, second] = documentsOf(text, file);
  if (entry === undefined || second !== undefined || !isMap(entry.data)) {
    const hint = 'Restore it, or write {} to set nothing.';
    fail('the file must hold one map of values', { file, line: (second ?? entry)?.locate()?.line ?? 1, hint });
  }
  const locate: DefaultsLayer['locate'] = (field = []) => entry.locate(field.slice(1));
  return { layer: 'template', template, selector: [], values: entry.data, locate };
}
