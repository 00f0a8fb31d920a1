import type { NamespacePolicy } from '../config/template';
import { compareText } from '../core/data';
import { KEEP_ANNOTATIONS } from '../delivery/pruning';
import type { KubeObject } from '../kubernetes/objects';
import type { ResolvedInstance } from '../resolve/model';
import type { RenderedInstance, SharedObjects } from './model';

/** Every cluster has these, and no fleet should own them. */
const BUILT_IN = new Set(['default', 'kube-node-lease', 'kube-public', 'kube-system']);

/**
 * The Namespaces that a cluster's instances use, a file each, so that two additions never conflict in git. Where an
 * instance renders the Namespace itself, that object serves, and gets the policy's annotations.
 */
export function renderNamespaces(instances: readonly RenderedInstance[]): SharedObjects[] {
  const policies = new Map<string, NamespacePolicy>();
  const rendered = new Map<string, KubeObject>();
  for (const { instance, objects } of instances) {
    const policy = policyOf(instance, objects);
    for (const object of objects) {
      const isNamespace = object.kind === 'Namespace' && object.apiVersion === 'v1';
      if (isNamespace) rendered.set(object.metadata.name, object);
      if ((isNamespace ? object.metadata.name : object.metadata.namespace) !== instance.namespace) continue;
      // Templates that disagree get the policy that can neither delete the namespace nor leave it unmade.
      const agreed = (policies.get(instance.namespace) ?? policy) === policy;
      policies.set(instance.namespace, agreed ? policy : 'keep');
    }
  }
  return [...policies]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([name, policy]): SharedObjects[] => {
      const own = rendered.get(name);
      const namespace = own ?? { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
      if (policy === 'keep')
        namespace.metadata.annotations = { ...KEEP_ANNOTATIONS, ...namespace.metadata.annotations };
      if (own !== undefined || policy === 'external' || BUILT_IN.has(name)) return [];
      return [{ name: `namespace-${name}`, objects: [namespace] }];
    });
}

function policyOf({ declared, template }: ResolvedInstance, objects: readonly KubeObject[]): NamespacePolicy {
  if (!declared.origin?.discoveredBy) return template.props.namespacePolicy ?? 'keep';
  // A discovered namespace is someone else's: it is not made, and it is kept if the template renders it.
  return objects.some(({ kind }) => kind === 'Namespace') ? 'keep' : 'external';
}
