import type * as core from 'kubernetes-types/core/v1';

/** With the fields that are newer than the `kubernetes-types` package. */
export interface PodSpec extends core.PodSpec {
  readonly resources?: core.ResourceRequirements;
  readonly securityContext?: core.PodSecurityContext & {
    readonly supplementalGroupsPolicy?: string;
    readonly seLinuxChangePolicy?: string;
  };
}

/** A pod or a pod template, as the checks of its parts see it. */
export interface PodContext {
  readonly spec: PodSpec;
  readonly labels: Readonly<Record<string, string>> | undefined;
  /** A Pod gets defaults that a template does not. */
  readonly isPod: boolean;
  /** The volumes that a StatefulSet's claim templates add. They replace those of the same name. */
  readonly claimNames: readonly string[];
}

/** The first minor version with each feature on by default. Older servers drop its fields unchecked. */
export const SINCE = {
  sleepAction: 30,
  appArmorFields: 30,
  affinityLabelKeys: 31,
  recursiveReadOnly: 31,
  jobSuccessPolicy: 31,
  jobManagedBy: 32,
  relaxedEnvNames: 32,
  zeroSleep: 33,
  statefulSetServiceName: 33,
  relaxedDnsSearches: 33,
  resizePolicy: 33,
  userNamespaces: 33,
  securityPolicies: 33,
  nodeAffinityValues: 33,
  noDevicesInUserNamespaces: 34,
  anyRestartPolicy: 34,
  cronJobConditionDefault: 34,
  podResources: 34,
  resourceClaims: 34,
  spreadKeysMerged: 34,
  statefulSetPods: 34,
  imageVolumes: 35,
} as const;
