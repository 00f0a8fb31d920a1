import { displaySource } from '../core/call-site';
import type { Problem } from '../core/problem';
import { isDeliveryObject } from '../delivery/layout';
import type { KubeObject } from '../kubernetes/objects';
import { ClusterApi } from '../kubernetes/validation/cluster-api';
import type { RenderedCluster } from '../render/model';
import type { RenderRun } from '../render/render-run';
import { isSecret } from '../secrets/objects';
import { withoutSecrets } from '../secrets/values';
import { checkObjects, isServedCrd, plainSecretFaults, problemOf, unknownKinds } from './check-objects';
import { checkCollisions } from './collisions';

const SECRET_HINT =
  'Encrypt it with SOPS, or refer to a Secret that is made elsewhere. To commit it as it is, set allowPlainSecrets on the template.';
const SHARED_SECRET_HINT = 'Encrypt it with SOPS, or render it from a template that has allowPlainSecrets.';

/** Every built-in check of one cluster's objects. */
export function checkCluster(rendered: RenderedCluster, { fleet, crds }: RenderRun): Problem[] {
  const { cluster, instances, shared } = rendered;
  const all: KubeObject[] = [];
  for (const { objects } of [...shared, ...instances]) for (const object of objects) all.push(object);
  const api = new ClusterApi(cluster.view.kubernetesVersion, [...crds.objects, ...all.filter(isServedCrd)]);

  const ofShared = shared.flatMap(({ name, objects }) => {
    const secrets = objects.flatMap((object) => plainSecretFaults(object, 'error', SHARED_SECRET_HINT));
    const instance = `${cluster.name}/_fleet/${name}`;
    return [...checkObjects(objects, api), ...secrets].map((fault) => ({ instance, ...problemOf(fault) }));
  });
  const ofInstances = instances.flatMap(({ instance, objects }) => {
    const faults = checkObjects(objects, api);
    if (!instance.template.props.allowPlainSecrets) {
      for (const object of objects)
        if (isSecret(object)) faults.push(...plainSecretFaults(object, 'error', SECRET_HINT));
    }
    if (faults.length === 0) return [];
    const place = { ...displaySource(fleet.folder, instance.declared.locate()), instance: instance.id };
    return withoutSecrets(faults.map(problemOf), instance).map((problem) => ({ ...place, ...problem }));
  });
  const ofUser = all.filter((object) => !isDeliveryObject(object));
  const unknown = unknownKinds(ofUser, api, "Add its CustomResourceDefinition to the fleet's `crds`.");
  return [...ofShared, ...ofInstances, ...checkCollisions(rendered, fleet.folder), ...unknown];
}
