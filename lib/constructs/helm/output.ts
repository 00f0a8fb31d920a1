import { type FieldPath, formatPath, valueAt } from '../../core/data';
import { FleetError } from '../../core/errors';
import { error, type Problem } from '../../core/problem';
import { listSome } from '../../core/text';
import { readManifests } from '../../formats/manifest-reader';
import { readYamlDocuments } from '../../formats/yaml-documents';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import { HOOK, withKeptHooks } from './hooks';

const UNSTABLE_HINT =
  'Set what the chart makes up (a password, a certificate, a time) in its values, or point it to an existing Secret.';

/** The objects of helm's output that belong on a cluster. */
export function readOutput(output: string): KubeObject[] {
  return output.split(/^(?=---\r?\n# Source: )/m).flatMap((text) => {
    const source = /^# Source: (.*)/m.exec(text)?.[1] ?? 'the chart';
    try {
      const objects = readManifests(text, source).map(({ object }) => object);
      if (text.includes(HOOK) && text.includes('List')) inheritHook(objects, text, source);
      return objects.flatMap(withKeptHooks);
    } catch (thrown) {
      if (!FleetError.isFleetError(thrown)) throw thrown;
      // The lines are those of the output, which is no file of the user's.
      throw new FleetError(
        thrown.problems.map(({ file: _file, line: _line, ...problem }) => ({
          ...problem,
          message: `in the output of ${source}: ${problem.message}`,
        })),
      );
    }
  });
}

/** A List that is a hook makes hooks of its items. Helm prints each hook as a document of its own. */
function inheritHook(objects: readonly KubeObject[], text: string, source: string): void {
  const hook = valueAt(readYamlDocuments(text, source)[0]?.value, ['metadata', 'annotations', HOOK]);
  if (typeof hook !== 'string') return;
  for (const { metadata } of objects) metadata.annotations = { ...metadata.annotations, [HOOK]: hook };
}

/** Names the fields in which two renderings differ, and never their values, which are often passwords. */
export function instabilities(first: readonly KubeObject[], second: readonly KubeObject[]): Problem[] {
  const message = "the chart's output differs from run to run";
  if (first.length !== second.length) return [error(`${message} in its number of objects`, { hint: UNSTABLE_HINT })];
  return first.flatMap((object, index) => {
    const fields = differences(object, second[index], []);
    if (fields.length === 0) return [];
    const name = fields.includes('metadata.name') ? object.kind : objectName(object);
    return [error(`${message} in ${listSome(fields)}`, { object: name, hint: UNSTABLE_HINT })];
  });
}

function differences(a: unknown, b: unknown, path: FieldPath): string[] {
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) {
    return a === b ? [] : [formatPath(path)];
  }
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].flatMap((key) =>
    differences(valueAt(a, [key]), valueAt(b, [key]), [...path, Array.isArray(a) ? Number(key) : key]),
  );
}
