import { canonicalJson } from '../../core/canonical-json';
import { error, type Problem } from '../../core/problem';
import { quote } from '../../core/text';
import { KEEP_ANNOTATIONS } from '../../delivery';
import { diffValues } from '../../kubernetes/diff-values';
import { INSTANCE_LABEL, type KubeObject, objectKey, objectName, TEMPLATE_LABEL } from '../../kubernetes/objects';
import { RELEASE_ANNOTATION } from '../../resolve/releases/names';
import { isSecret } from '../../secrets/objects';

const OURS = [TEMPLATE_LABEL, INSTANCE_LABEL, RELEASE_ANNOTATION];

/** An object without the fleet's labels and annotations. Those that keep a Namespace count, unless `original` has them. */
export function withoutOurs(object: KubeObject, original?: KubeObject): KubeObject {
  const metadata = { ...object.metadata };
  for (const field of ['labels', 'annotations'] as const) {
    const isKeeping = (key: string, value: string): boolean =>
      object.kind === 'Namespace' && KEEP_ANNOTATIONS[key] === value && original?.metadata[field]?.[key] === undefined;
    const kept = Object.entries(metadata[field] ?? {}).filter(
      ([key, value]) => !OURS.includes(key) && !isKeeping(key, value),
    );
    if (kept.length > 0) metadata[field] = Object.fromEntries(kept);
    else delete metadata[field];
  }
  return { ...object, metadata };
}

/** Where rendered objects are not the wanted ones. None means that they are equal, the order of every list included. */
export function differences(wanted: readonly KubeObject[], rendered: readonly KubeObject[]): Problem[] {
  const left = new Map(rendered.map((object) => [objectKey(object), object]));
  const problems = wanted.flatMap((original): Problem[] => {
    const object = objectName(original);
    const found = left.get(objectKey(original));
    left.delete(objectKey(original));
    if (found === undefined) return [error('the template does not make this object', { object })];
    const [before, after] = [withoutOurs(original, original), withoutOurs(found, original)];
    if (canonicalJson(before) === canonicalJson(after)) return [];
    const show = (value: unknown): string =>
      value === undefined ? 'nothing' : isSecret(original) ? 'a hidden value' : quote(value);
    const fields = diffValues(before, after, original).map(({ path, before, after }) =>
      error(`the original has ${show(before)}, and the template gives ${show(after)}`, { object, field: path }),
    );
    return fields.length > 0 ? fields : [error('the template gives a list in another order', { object })];
  });
  const extra = [...left.values()].map((one) => error('the template adds this object', { object: objectName(one) }));
  return [...problems, ...extra];
}
