import { CONFIG_HASH_ANNOTATION } from '../../../constructs/deployment/config-hash';
import { type FieldPath, valueAt } from '../../../core/data';
import { failOnErrors } from '../../../core/errors';
import { error, type Problem } from '../../../core/problem';
import { listSome } from '../../../core/text';
import { objectName } from '../../../kubernetes/objects';
import type { ImportedEntry, Original } from '../model';
import { difference, type Pairing, pairObjects, sizeOf } from './align';
import { guessesIn } from './guesses';
import type { ExistingTemplate, Objects } from './model';
import { patchesBetween } from './patches';
import { survey } from './probe';
import { Search } from './search';
import { entryOf } from './settings';

export type { ExistingTemplate } from './model';

const CONFIG_HASH = ['spec', 'template', 'metadata', 'annotations', CONFIG_HASH_ANNOTATION];
const NEW_TEMPLATE = 'import it into a new template, with another --template';

/** For each original, the values with which an existing template comes closest, and patches for the rest. */
export function fitEntries(
  originals: readonly Original[],
  template: ExistingTemplate,
  onGuess?: (name: string, path: FieldPath) => void,
): ImportedEntry[] {
  const surveyed = survey(template);
  const search = new Search(template, surveyed);
  const problems: Problem[] = [];
  const entries = originals.flatMap((original) => {
    const { settings, objects } = search.closest(original);
    if (objects === undefined) {
      const hint = `Check that the template and the cluster allow this name, or ${NEW_TEMPLATE}.`;
      problems.push(error(`the template "${template.name}" does not render an instance "${original.name}"`, { hint }));
      return [];
    }
    for (const path of guessesIn(settings, surveyed, original)) onGuess?.(original.name, path);
    const pairing = pairObjects(objects, original.objects);
    problems.push(...obstacles(template.name, original, objects, pairing));
    return { ...entryOf(original.name, settings), patches: patchesBetween(objects, original.objects, pairing) };
  });
  failOnErrors(problems);
  return entries;
}

/** What patches cannot fix, or should not. */
function obstacles(template: string, { name, objects }: Original, rendered: Objects, pairing: Pairing): Problem[] {
  const pairs = objects.map((object, index) => [object, rendered[pairing.indexOf(index)]] as const);
  const changed = pairs.reduce((sum, [object, made]) => sum + Math.min(difference(made, object), sizeOf(object)), 0);
  if (objects.length > 0 && changed > 0.8 * (sizeOf(objects) - 1)) {
    const message = `"${name}" has next to nothing in common with the template "${template}"`;
    const hint = `Check the path that gave ${listSome(objects.map(objectName), 3)}, or ${NEW_TEMPLATE}.`;
    return [error(message, { hint })];
  }
  return pairs.flatMap(([original, made]) => {
    const object = objectName(original);
    if (made === undefined) {
      const hint = `Add the object to the template behind a boolean value, and import again; or ${NEW_TEMPLATE}.`;
      return error(`"${name}" has this object, which the template "${template}" cannot make`, { object, hint });
    }
    if (valueAt(made, CONFIG_HASH) === undefined || valueAt(original, CONFIG_HASH) !== undefined) return [];
    return error(
      `the template "${template}" would add ${CONFIG_HASH_ANNOTATION} to the pods of "${name}", and so restart them`,
      {
        object,
        hint: `Give the template a boolean value for restartOnConfigChange, and import again; or ${NEW_TEMPLATE}.`,
      },
    );
  });
}
