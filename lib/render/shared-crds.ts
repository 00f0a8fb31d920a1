import { CHART_ANNOTATION } from '../constructs/helm/annotations';
import { canonicalJson } from '../core/canonical-json';
import { append } from '../core/data';
import { error, type Problem } from '../core/problem';
import { protectFromPruning } from '../delivery/lifecycle';
import { isCrd, type KubeObject, objectName } from '../kubernetes/objects';
import type { RenderedInstance } from './model';

interface Copy {
  readonly holder: RenderedInstance;
  readonly crd: KubeObject;
}

/**
 * Leaves one copy of a CRD that several instances of a cluster render: the newest chart's, or else the first.
 * It gives the cluster's CRDs.
 */
export function shareCrds(instances: readonly RenderedInstance[], problems: Problem[]): KubeObject[] {
  const byName = new Map<string, Copy[]>();
  for (const holder of instances) {
    for (const crd of holder.objects) if (isCrd(crd)) append(byName, crd.metadata.name, { holder, crd });
  }
  return [...byName.values()].map((copies) => {
    const kept = copies.reduce((best, copy) => (isNewer(copy.crd, best.crd) ? copy : best));
    // It goes to another file when its holder leaves, and the sync object that had it must not delete it then.
    if (copies.length > 1) protectFromPruning(kept.crd);
    for (const { holder, crd } of copies) {
      if (crd === kept.crd) continue;
      holder.objects.splice(holder.objects.indexOf(crd), 1);
      if (isNewer(kept.crd, crd) || canonicalJson(crd.spec) === canonicalJson(kept.crd.spec)) continue;
      const message = `${kept.holder.instance.id} renders this CRD too, with another spec`;
      const hint = "A cluster has one CRD of a name. Turn one off in its chart's values, or delete it with a patch.";
      problems.push(error(message, { instance: holder.instance.id, object: objectName(crd), field: 'spec', hint }));
    }
    return kept.crd;
  });
}

/** Whether two CRDs come from one chart, and the first from a later version of it. */
function isNewer(a: KubeObject, b: KubeObject): boolean {
  const chartOf = ({ metadata }: KubeObject): string[] => String(metadata.annotations?.[CHART_ANNOTATION]).split('@');
  const [[chart, version], [otherChart, otherVersion]] = [chartOf(a), chartOf(b)];
  if (chart !== otherChart || version === otherVersion) return false;
  const { coerce } = require('semver') as typeof import('semver');
  const [one, other] = [version, otherVersion].map((text) => coerce(text, { includePrerelease: true }));
  return Boolean(one && other && one.compare(other) > 0);
}
