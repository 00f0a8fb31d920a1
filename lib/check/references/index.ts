import type { KubeObject } from '../../kubernetes/objects';
import { podOf } from '../../kubernetes/pod-template';
import type { Field } from '../../kubernetes/validation/field';
import { checkKeys } from './keys';
import { Neighbours } from './neighbours';
import { checkBackends, checkTargetPorts } from './ports';

/** Checks what an object refers to among `objects`, which all fit their schemas. What is not there may come from elsewhere. */
export function checkReferences(object: KubeObject, root: Field, objects: readonly KubeObject[]): void {
  const { apiVersion, kind, spec, metadata } = object;
  if (!spec) return;
  const neighbours = new Neighbours(objects, metadata.namespace);
  if (kind === 'Service' && apiVersion === 'v1') checkTargetPorts(spec, root.at('spec'), neighbours);
  if (kind === 'Ingress' && apiVersion === 'networking.k8s.io/v1') checkBackends(spec, root.at('spec'), neighbours);
  const pod = podOf(object);
  const descend = (field: Field, key: string | number): Field => field.at(key);
  if (pod) checkKeys(pod.spec, pod.path.reduce(descend, root), neighbours);
}
