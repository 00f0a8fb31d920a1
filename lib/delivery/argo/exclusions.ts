import type { Field } from '../../core/field';
import { conditionsOf } from '../../kubernetes/conditions';
import { groupKindOf, type KubeObject } from '../../kubernetes/objects';
import type { Delivery } from '../settings';
import type { SkippedObject } from '../status';

/** Of what the stock `resource.exclusions` lists, the kinds that people write manifests for. */
const EXCLUDED: ReadonlySet<string> = new Set([
  'Endpoints',
  'EndpointSlice.discovery.k8s.io',
  'CertificateSigningRequest.certificates.k8s.io',
  'CertificateRequest.cert-manager.io',
]);

/** Argo CD's own code excludes these. */
const ALWAYS_EXCLUDED: ReadonlySet<string> = new Set(['Lease.coordination.k8s.io', 'Event', 'Event.events.k8s.io']);

export function checkNotExcluded(object: KubeObject, field: Field, { includedKinds = [] }: Delivery): void {
  if (ALWAYS_EXCLUDED.has(groupKindOf(object))) {
    field.error(
      `Argo CD never applies the kind ${object.kind}`,
      "Leave the object out. Of a chart, a patch with $patch: 'delete' does that.",
    );
  }
  if (!EXCLUDED.has(groupKindOf(object)) || includedKinds.includes(object.kind)) return;
  field.error(
    `Argo CD's stock settings exclude the kind ${object.kind}, so it would never apply this object`,
    `Leave the object out. Or take the kind off resource.exclusions in argocd-cm, and set includedKinds: ['${object.kind}'] in delivery.`,
  );
}

/** The Application stays synced and healthy without these objects. */
export function excludedObjects(application: KubeObject): SkippedObject[] {
  return conditionsOf(application).flatMap(({ type, message = '' }) => {
    const [, group, kind, name] = /^Resource (\S*)\/(\S+) (\S+) is excluded/.exec(message) ?? [];
    if (type !== 'ExcludedResourceWarning') return [];
    const reason = `Argo CD excludes ${name ? `${kind}/${name}` : `an object (${message})`}. See resource.exclusions in argocd-cm`;
    return [{ groupKind: group ? `${kind}.${group}` : kind, name, reason }];
  });
}
