import { displaySource } from '../../core/call-site';
import { toJson } from '../../core/data';
import { nodeOf } from '../../core/schema-node';
import { diffValues } from '../../kubernetes/diff-values';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import type { RenderHooks } from '../../render/render-run';
import type { ResolvedInstance } from '../../resolve/model';
import { type ExplainedValue, explainValues } from '../../resolve/values/explain';
import { maskObject } from '../../secrets/objects';
import { HIDDEN, hideSecrets, secretTexts } from '../../secrets/values';

/** One of an instance's patches, and what it does. */
export interface ExplainedPatch {
  readonly file?: string;
  readonly line?: number;
  /** Empty if the objects were already as it wants them. */
  readonly changes: readonly PatchedField[];
}

/** A field that a patch sets or removes, with secrets hidden. */
export interface PatchedField {
  /** As `Kind/namespace/name`. */
  readonly object: string;
  /** Such as `spec.replicas`. Empty if the patch deletes the object. */
  readonly path: string;
  readonly before?: unknown;
  readonly after?: unknown;
}

/** Watches a run's patches, since only the render knows what they change. */
export class PatchRecorder {
  private readonly changesById = new Map<string, PatchedField[][]>();

  /** An instance may be rendered several times, and the last one counts. */
  readonly watchPatches: RenderHooks['watchPatches'] = (instance) => {
    const secrets = secretTexts(nodeOf(instance.template.values), instance.values);
    const changes = instance.patches.map((): PatchedField[] => []);
    this.changesById.set(instance.id, changes);
    return (position, before, after) => changes[position]?.push(...patchedFields(before, after, secrets));
  };

  /** An instance's values and patches. Call it after the render. */
  explain(instance: ResolvedInstance, folder: string): { origins: ExplainedValue[]; patches: ExplainedPatch[] } {
    const patches = (this.changesById.get(instance.id) ?? []).map(
      (changes, position): ExplainedPatch => ({
        ...displaySource(folder, instance.declared.locate(['patches', position])),
        changes,
      }),
    );
    return { origins: explainValues(instance, folder).map((origin) => withPatch(origin, patches)), patches };
  }
}

function patchedFields(before: KubeObject, after: KubeObject | undefined, secrets: readonly string[]): PatchedField[] {
  const object = hideSecrets(objectName(before), secrets);
  if (after === undefined) return [{ object, path: '' }];
  const masked = diffValues(maskObject(before, secrets), maskObject(after, secrets), after);
  // Two secrets look the same once they are hidden, so the objects themselves say which fields differ.
  return diffValues(before, after, after).map((difference) => {
    const path = hideSecrets(difference.path, secrets);
    const shown = masked.find((it) => it.path === path) ?? { before: HIDDEN, after: HIDDEN };
    return { object, path, before: shown.before, after: shown.after };
  });
}

/** A template can put a value anywhere, so a field counts as the value's only if it has both its name and its text. */
function withPatch(origin: ExplainedValue, patches: readonly ExplainedPatch[]): ExplainedValue {
  if (patches.length === 0) return origin;
  const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, '');
  const textOf = (value: unknown): string => (typeof value === 'object' ? toJson(value) : String(value));
  const name = lettersOf(origin.path.split(/[.[]/).at(-1) as string);
  const all = patches.flatMap(({ changes, ...source }) => changes.map((change) => ({ ...change, source })));
  const first = all.find(
    ({ path, before }) =>
      before !== undefined && textOf(before) === textOf(origin.value) && lettersOf(path).includes(name),
  );
  const last = first && all.findLast(({ object, path }) => object === first.object && path === first.path);
  return last ? { ...origin, patched: { value: last.after, ...last.source } } : origin;
}
