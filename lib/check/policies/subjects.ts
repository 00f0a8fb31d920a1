import type { PolicyCluster, PolicyObject } from '../../config/policy';
import { idMatcher } from '../../core/id-glob';
import type { KubeObject } from '../../kubernetes/objects';
import { matches } from '../../kubernetes/selector';
import type { RenderedCluster } from '../../render/model';
import type { ResolvedPolicy } from '../../resolve/policies';
import { isSecret, maskObject } from '../../secrets/objects';

/** What a policy sees of a cluster, or nothing if it does not apply there. */
export function subjectOf(
  { definition, selector }: ResolvedPolicy,
  rendered: RenderedCluster,
): PolicyCluster | undefined {
  const { kinds, exemptions = [] } = definition;
  const cluster = rendered.cluster.view;
  const isExempt = idMatcher(exemptions.map(({ id }) => id));
  if (isExempt(cluster.name)) return undefined;

  let applies = matches(selector, cluster.labels);
  const subjects: PolicyObject[] = [];
  const add = (objects: readonly KubeObject[], instance: PolicyObject['instance']): void => {
    for (const object of objects) {
      if (kinds !== undefined && !kinds.includes(object.kind)) continue;
      subjects.push({ object: isSecret(object) ? maskObject(object, []) : object, instance, cluster });
    }
  };
  for (const { name, objects } of applies ? rendered.shared : []) {
    if (!isExempt(`${cluster.name}/_fleet/${name}`)) add(objects, undefined);
  }
  for (const { instance, objects } of rendered.instances) {
    if (!matches(selector, cluster.labels, instance.labels) || isExempt(instance.id)) continue;
    applies = true;
    add(objects, instance);
  }
  return applies ? { cluster, objects: subjects } : undefined;
}
