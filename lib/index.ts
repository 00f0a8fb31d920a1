export type { Acknowledgement } from './config/acknowledgement';
export type { Aspect, AspectContext } from './config/aspect';
export { type Cluster, type ClusterProps, defineCluster } from './config/cluster';
export type {
  ClusterView,
  ClusterWithFacts,
  FleetView,
  InstanceView,
  NamespaceContext,
  OutputsContext,
  RenderContext,
} from './config/context';
export {
  type Discovery,
  defineFleet,
  type Fleet,
  type FleetProps,
  type GuardSettings,
  type Placement,
} from './config/fleet';
export type { Health, HealthCheck, HealthChecks } from './config/health';
export type { Defaults, Instance, InstanceProps, PartialValues } from './config/instance';
export {
  definePolicy,
  type Exemption,
  type Policy,
  type PolicyCluster,
  type PolicyFleet,
  type PolicyObject,
  type PolicyProps,
  type Violation,
  type Violations,
} from './config/policy';
export type { Wave } from './config/template';
export {
  type AnyTemplate,
  defineTemplate,
  type NamespacePolicy,
  type Template,
  type TemplateProps,
  type TemplateSettings,
} from './config/template';
export type { Verification, Verifier, VerifyContext } from './config/verify';
export type { WorkloadService } from './constructs/deployment/service-object';
export type {
  AutoscalingSettings,
  DeploymentSettings,
  DisruptionBudgetSettings,
  EnvFromSetting,
  EnvReference,
  EnvSetting,
  ExtraContainer,
  IngressSettings,
  PodSettings,
  ProbeSettings,
  ServiceAccountSettings,
  ServiceSettings,
  TemplatedDeploymentProps,
  VolumeSettings,
  WorkloadSettings,
} from './constructs/deployment/settings';
export { TemplatedDeployment } from './constructs/deployment/templated-deployment';
export {
  type CronJobSettings,
  type JobSettings,
  type JobSpecSettings,
  TemplatedCronJob,
  type TemplatedCronJobProps,
  TemplatedJob,
  type TemplatedJobProps,
} from './constructs/deployment/templated-jobs';
export {
  type HeadlessServiceSettings,
  type StatefulSetSettings,
  TemplatedStatefulSet,
  type TemplatedStatefulSetProps,
  type VolumeClaimSettings,
} from './constructs/deployment/templated-stateful-set';
export { HelmChart, type HelmChartProps } from './constructs/helm/helm-chart';
export { Manifests, type ManifestsProps } from './constructs/manifests';
export { ownedElsewhere } from './constructs/owned-elsewhere';
export { PlainObject } from './constructs/plain-object';
export type { StringMap } from './core/data';
export { FleetError } from './core/errors';
export type { Problem, Source } from './core/problem';
export type {
  Delivery,
  DeliverySource,
  GitSource,
  NameReference,
  OciSource,
  Split,
  TemplateDelivery,
} from './delivery/settings';
export type { LiveHealth, LiveState } from './delivery/status';
export type { FunctionDiscovery, InstanceRow } from './discovery/function';
export type { KubeconfigDiscovery } from './discovery/kubeconfig';
export type { FoundNamespace, NamespaceDiscovery } from './discovery/namespaces';
export type { FoundObject, ObjectDiscovery } from './discovery/objects';
export type { FoundPullRequest, PullRequestDiscovery } from './discovery/pull-requests';
export type { FoundCluster, InventoryDiscovery } from './discovery/source';
export { type BootstrapOptions, type BootstrapResult, bootstrap } from './features/bootstrap';
export { type DiscoveredItem, type DiscoverOptions, type DiscoverResult, discover } from './features/discover';
export {
  type AnyHistory,
  type AppliedCluster,
  type AppliedEvent,
  type AppliedHistory,
  type AppliedObservation,
  type AppliedRevision,
  type AppliedState,
  type HistoryChange,
  type HistoryCommit,
  type HistoryInstance,
  type HistoryOptions,
  type HistoryResult,
  type HistoryRollout,
  type HistoryState,
  type HistoryValueChange,
  history,
} from './features/history';
export { type ImportedInstance, type ImportOptions, type ImportResult, importManifests } from './features/import';
export { type InitOptions, type InitResult, init } from './features/init';
export {
  type ComparedField,
  type ComparedObject,
  type CompareOptions,
  type CompareResult,
  compare,
  type ExplainedPatch,
  type ExplainedValue,
  type ExplainOptions,
  type ExplainResult,
  explain,
  type ListedInstance,
  type ListOptions,
  type ListResult,
  list,
  type PatchedField,
  type RenderOptions,
  type RenderResult,
  render,
  type ValueOrigin,
} from './features/inspect';
export {
  type AddOptions,
  type AddResult,
  add,
  type ExpireOptions,
  type ExpireResult,
  expire,
  type MoveOptions,
  type MoveResult,
  move,
  type NodePort,
  type RemoveOptions,
  type RemoveResult,
  remove,
  type SetOptions,
  type SetResult,
  set,
} from './features/instances';
export {
  type PlanChange,
  type PlanFate,
  type PlanGroup,
  type PlanHazard,
  type PlanIgnoredValues,
  type PlanLive,
  type PlanOptions,
  type PlanRefusal,
  type PlanRemoval,
  type PlanResult,
  type PlanStage,
  type PlanTopics,
  plan,
} from './features/plan';
export { type PushedCluster, type PushOptions, type PushResult, push } from './features/push';
export {
  type ReconcileEvent,
  type ReconcileOptions,
  type ReconcileResult,
  type ReconcileStep,
  type ReconcileTask,
  reconcile,
} from './features/reconcile';
export { type ReportOptions, type ReportResult, report } from './features/report';
export {
  type CompletedRollout,
  type FailedRelease,
  type HoldOptions,
  type HoldResult,
  type HoldSummary,
  hold,
  type NextPromotion,
  type PauseOptions,
  type PauseResult,
  type PrometheusOptions,
  type PrometheusQueryContext,
  type PromoteOptions,
  type PromoteResult,
  type Promotion,
  pause,
  prometheus,
  promote,
  type ReleaseOptions,
  type ReleaseResult,
  type ResumeOptions,
  type RollbackOptions,
  type RollbackResult,
  type RolloutOptions,
  type RolloutResult,
  release,
  resume,
  rollback,
  rollout,
  type TemplateRollout,
  type UnholdOptions,
  type UnholdResult,
  unhold,
  type WaitingPromotion,
  type WaveSummary,
} from './features/rollout';
export { type SchemasOptions, type SchemasResult, schemas } from './features/schemas';
export {
  type ClusterStatus,
  type InstanceStatus,
  type StatusOptions,
  type StatusResult,
  type SyncError,
  type SyncStatus,
  status,
} from './features/status';
export { type ValidateOptions, type ValidateResult, validate } from './features/validate';
export {
  type Changes,
  type CheckOptions,
  type CheckResult,
  check,
  type EditedFile,
  type EditOptions,
  type EditResult,
  type RenderTemplateOptions,
  renderTemplate,
  type SnapshotOptions,
  type SynthOptions,
  type SynthResult,
  snapshotCluster,
  snapshotInstance,
  synth,
  synthFleet,
} from './fleet';
export { ClusterFleet } from './fleet/cluster-fleet';
export type { HazardType } from './gate/hazards';
export type { GuardVerdict } from './gate/verdict';
export type { KubeMetadata, KubeObject } from './kubernetes/objects';
export type { JsonPatchOperation, Patch, PatchTarget } from './kubernetes/patches/patch';
export { containersOf } from './kubernetes/pod-template';
export { parseQuantity } from './kubernetes/quantity';
export type { LabelRequirement, LabelSelector, Where } from './kubernetes/selector';
export type { ClusterSelection, CommandOptions, Progress } from './project/options';
