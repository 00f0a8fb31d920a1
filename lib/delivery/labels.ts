import { type KubeObject, TEMPLATE_LABEL } from '../kubernetes/objects';

/** Every sync object has these labels, with the name of its fleet and of the cluster that it delivers to. */
export const FLEET_LABEL = 'cdk8s-fleet/fleet';
export const CLUSTER_LABEL = 'cdk8s-fleet/cluster';

/** True for a sync object or a marker, which the fleet makes for delivery and no template does. */
export function isDeliveryObject({ metadata: { labels } }: KubeObject): boolean {
  return labels?.[FLEET_LABEL] !== undefined && labels[TEMPLATE_LABEL] === undefined;
}
