import { type FieldPath, formatPath, valueAt } from '../../core/data';
import { FleetError, problemsOf } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { listSome } from '../../core/text';
import { readManifests, readYamlDocuments } from '../../formats/manifest-reader';
import { type KubeObject, objectName } from '../../kubernetes/objects';

const HOOK = 'helm.sh/hook';

/** Hooks for tests, deletions and rollbacks must never run on an ordinary sync, and helm itself skips unknown ones. */
const KEPT_EVENT = /^(?:pre|post)-(?:install|upgrade)$/;

const UNSTABLE_HINT =
  'Set what the chart makes up (a password, a certificate, a time) in its values, or point it to an existing Secret.';

/** The objects of helm's output that belong on a cluster. */
export function readOutput(output: string): KubeObject[] {
  return output.split(/^(?=---\r?\n# Source: )/m).flatMap((text) => {
    const source = /^# Source: (.*)/m.exec(text)?.[1] ?? 'the chart';
    try {
      const objects = readManifests(text, source, { allowsOddSpaces: true }).map(({ object }) => object);
      if (text.includes(HOOK) && text.includes('List')) inheritHook(objects, text, source);
      return objects.flatMap(withKeptHooks);
    } catch (thrown) {
      // The file and line refer to helm's output, which the user cannot open.
      const problems = problemsOf(thrown).map(({ file: _file, line: _line, ...problem }) => problem);
      throw new FleetError(problems.map((one) => ({ ...one, message: `in the output of ${source}: ${one.message}` })));
    }
  });
}

/** A List that is a hook makes hooks of its items. Helm prints each hook as a document of its own. */
function inheritHook(objects: readonly KubeObject[], text: string, source: string): void {
  const [document] = readYamlDocuments(text, source, { allowsOddSpaces: true });
  const hook = valueAt(document?.value, ['metadata', 'annotations', HOOK]);
  if (typeof hook !== 'string') return;
  for (const { metadata } of objects) metadata.annotations = { ...metadata.annotations, [HOOK]: hook };
}

/** Names the fields in which two renderings differ, and never their values, which are often passwords. */
export function unstableFields(first: readonly KubeObject[], second: readonly KubeObject[]): Problem[] {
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

/** The object with only its install and upgrade events, or nothing if it is a hook with none. */
function withKeptHooks(object: KubeObject): KubeObject[] {
  const { annotations } = object.metadata;
  if (annotations?.[HOOK] === undefined) return [object];
  const events = String(annotations[HOOK])
    .split(',')
    .map((event) => event.trim().toLowerCase())
    .filter((event) => KEPT_EVENT.test(event));
  annotations[HOOK] = events.join(',');
  return events.length === 0 ? [] : [object];
}

export function hookWarnings(objects: readonly KubeObject[]): Problem[] {
  return objects.flatMap((object) => {
    const events = object.metadata.annotations?.[HOOK];
    if (events === undefined) return [];
    const phases = new Set(events.split(',').map((event) => (event.startsWith('pre-') ? 'PreSync' : 'PostSync')));
    const message = `this is a Helm ${events} hook: Flux applies it as an ordinary object, in no special order, and Argo CD runs it as a ${[...phases].join(' and ')} hook on every sync`;
    const hint = "Make sure that it is safe to run that way, or turn it off in the chart's values.";
    return [warning(message, { object: objectName(object), hint })];
  });
}
