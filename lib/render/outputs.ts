import { isDeepStrictEqual } from 'node:util';
import type { OutputsContext } from '../config/context';
import type { AnyTemplate } from '../config/template';
import { type DataMap, type FieldPath, isMap, ownValue } from '../core/data';
import { fail } from '../core/errors';
import { dropIfPromise } from '../core/thrown';

type Subject = Omit<OutputsContext, 'cluster'> & { readonly cluster: object; readonly template: AnyTemplate };

/** What a template's `outputs` gives for an instance, or for a part that one includes. */
export function outputsOf({ template, name, namespace, labels, values, cluster }: Subject): DataMap {
  const compute = template.outputs as ((context: Omit<Subject, 'template'>) => unknown) | undefined;
  const outputs = compute === undefined ? {} : compute({ name, namespace, labels, values, cluster });
  if (!dropIfPromise(outputs) && isMap(outputs)) return outputs;
  return fail(`the \`outputs\` of the template "${template.name}" gave no map`, {
    hint: 'Return one at once, as in outputs: ({ name }) => ({ host: name }).',
  });
}

/** An output that is not the same in two versions of an instance's outputs. */
interface OutputDifference {
  readonly path: FieldPath;
  /** Whether only the second version has it. */
  readonly isMissing: boolean;
}

export function differencesOf(outputs: DataMap, other: DataMap, above: FieldPath = []): OutputDifference[] {
  return Object.keys({ ...outputs, ...other }).flatMap((key) => {
    const [found, wanted, path] = [ownValue(outputs, key), ownValue(other, key), [...above, key]];
    if (isMap(found) && isMap(wanted)) return differencesOf(found, wanted, path);
    // `outputs` makes its functions anew on each call, so only their code can be compared.
    const isSame = typeof found === 'function' ? String(found) === String(wanted) : isDeepStrictEqual(found, wanted);
    return isSame ? [] : [{ path, isMissing: !Object.hasOwn(outputs, key) }];
  });
}

/** A copy in which reading one output calls `read`. A spread reads it too, so nothing is left out in silence. */
export function withGetter(outputs: DataMap, [key, ...rest]: FieldPath, read: () => unknown): DataMap {
  const descriptors = Object.getOwnPropertyDescriptors(outputs);
  const own = descriptors[key as string];
  const replacement = rest.length === 0 ? { get: read } : { value: withGetter(own?.value ?? {}, rest, read) };
  return Object.defineProperties({}, { ...descriptors, [key as string]: { ...replacement, enumerable: true } });
}
