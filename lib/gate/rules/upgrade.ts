import { HELM_HOOK } from '../../constructs/helm/annotations';
import { canonicalJson } from '../../core/canonical-json';
import { valueAt } from '../../core/data';
import { engineNamed } from '../../delivery';
import { isOfEarlierFormat, readHeader } from '../../formats/header';
import { type KubeObject, objectName } from '../../kubernetes/objects';
import { podOf } from '../../kubernetes/pod-template';
import type { ChangeSet } from '../change-set';
import type { Finding } from '../findings';
import { restartsPods } from '../hazards';

const HINT =
  'If you edited its template, synth the upgrade alone first. Otherwise see "plan" for the difference, and the changelog for how to keep the old output.';

/**
 * The workloads that an upgrade of the library disturbs: an earlier version wrote their file, from the same values and
 * release. It read some charts and manifests differently, and nobody expects a restart from an upgrade.
 */
export function upgradeRestarts({ pairs, files, engine }: ChangeSet): Finding[] {
  const hookAnnotation = engine && engineNamed(engine).hookAnnotation;
  const ofEarlier = pairs.filter(({ from }) => from && isOfEarlierFormat(from.text));
  const byId = new Map(ofEarlier.length > 0 ? files.map((file) => [file.id, file]) : []);
  return ofEarlier.flatMap(({ before, after, from }): Finding[] => {
    const file = from && byId.get(from.id);
    const effect = before && effectOn(before, after);
    if (!from || !file || !before || !effect || inputsOf(from) !== inputsOf(file)) return [];
    // An engine that has hooks ran them on every sync anyway.
    if (hookAnnotation && [hookAnnotation, HELM_HOOK].some((key) => before.metadata.annotations?.[key])) return [];
    const message = `an earlier version of cdk8s-fleet wrote it from the same values, and now it ${effect}`;
    const object = objectName(before);
    return [{ type: 'outage', needs: 'hazard', id: from.id, kind: before.kind, object, message, hint: HINT }];
  });
}

function effectOn(before: KubeObject, after: KubeObject | undefined): string | undefined {
  if (podOf(before) === undefined) return undefined;
  if (after === undefined)
    return before.kind === 'Job' ? 'would be removed, or run again under a new name' : 'would be removed';
  if (before.kind !== 'Job') return restartsPods(before, after) ? 'would restart' : undefined;
  const [was, is] = [before, after].map((job) => canonicalJson(valueAt(job, ['spec', 'template'])));
  return was === is ? undefined : 'would run again';
}

function inputsOf({ text, path }: { readonly text: string; readonly path: string }): string | undefined {
  const { release, values } = readHeader(text, path) ?? {};
  return canonicalJson({ release, values });
}
