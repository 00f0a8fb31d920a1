import { Field as AnyField, type FieldProblem } from '../../core/field';

/** A place in an object. Its context is the cluster's Kubernetes version: 33 for 1.33. */
export type Field = AnyField<{ readonly minor: number }>;

/**
 * Checks what a schema cannot express. The object matches its schema and has no `null`, but any field may be absent.
 * Only what the API server refuses is an error.
 */
export type Rule<Kind = never> = (object: Kind, root: Field) => void;

/** The first minor version with each feature on by default. Older servers drop its fields unchecked. */
const SINCE = {
  sleepAction: 30,
  appArmorFields: 30,
  affinityLabelKeys: 31,
  recursiveReadOnly: 31,
  jobSuccessPolicy: 31,
  trafficDistribution: 31,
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
  autoscalerApiVersion: 34,
  preferSameZone: 34,
  volumeAttributesClass: 34,
  imageVolumes: 35,
  relaxedServiceNames: 36,
} as const;

/** Whether the cluster's version has a feature on by default. */
export function supports(field: Field, feature: keyof typeof SINCE): boolean {
  return field.context.minor >= SINCE[feature];
}

/** Runs a check on a new root field, and returns its problems. */
export function collect(context: Field['context'], check: (root: Field) => void): FieldProblem[] {
  const problems: FieldProblem[] = [];
  check(AnyField.root((problem) => problems.push(problem), context));
  return problems;
}
