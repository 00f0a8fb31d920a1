// Written by scripts/schemas/api-types.ts. Do not edit it.
// The types of `kubernetes-types`, with the fields and the choices that Kubernetes 1.36 has.
import type * as apps from 'kubernetes-types/apps/v1';
import type * as autoscaling from 'kubernetes-types/autoscaling/v2';
import type * as batch from 'kubernetes-types/batch/v1';
import type * as core from 'kubernetes-types/core/v1';
import type * as networking from 'kubernetes-types/networking/v1';
import type * as policy from 'kubernetes-types/policy/v1';

export interface Affinity extends core.Affinity {
  nodeAffinity?: NodeAffinity;
}

export interface AppArmorProfile extends core.AppArmorProfile {
  type: 'Localhost' | 'RuntimeDefault' | 'Unconfined';
}

export interface AzureDiskVolumeSource extends core.AzureDiskVolumeSource {
  cachingMode?: 'None' | 'ReadOnly' | 'ReadWrite';
  kind?: 'Dedicated' | 'Managed' | 'Shared';
}

export interface Container extends core.Container {
  env?: EnvVar[];
  imagePullPolicy?: 'Always' | 'IfNotPresent' | 'Never';
  lifecycle?: Lifecycle;
  livenessProbe?: Probe;
  ports?: ContainerPort[];
  readinessProbe?: Probe;
  resources?: ResourceRequirements;
  restartPolicyRules?: ContainerRestartRule[];
  securityContext?: SecurityContext;
  startupProbe?: Probe;
  terminationMessagePolicy?: 'FallbackToLogsOnError' | 'File';
  volumeMounts?: VolumeMount[];
}

export interface ContainerPort extends core.ContainerPort {
  protocol?: 'SCTP' | 'TCP' | 'UDP';
}

export interface ContainerRestartRule {
  action?: string;
  exitCodes?: ContainerRestartRuleOnExitCodes;
}

export interface ContainerRestartRuleOnExitCodes {
  operator?: string;
  values?: number[];
}

export interface CronJobSpec extends batch.CronJobSpec {
  concurrencyPolicy?: 'Allow' | 'Forbid' | 'Replace';
  jobTemplate: JobTemplateSpec;
}

export interface DeploymentSpec extends apps.DeploymentSpec {
  strategy?: DeploymentStrategy;
  template: PodTemplateSpec;
}

export interface DeploymentStrategy extends apps.DeploymentStrategy {
  type?: 'Recreate' | 'RollingUpdate';
}

export interface EnvVar extends core.EnvVar {
  valueFrom?: EnvVarSource;
}

export interface EnvVarSource extends core.EnvVarSource {
  fileKeyRef?: FileKeySelector;
}

export interface EphemeralContainer extends core.EphemeralContainer {
  env?: EnvVar[];
  imagePullPolicy?: 'Always' | 'IfNotPresent' | 'Never';
  lifecycle?: Lifecycle;
  livenessProbe?: Probe;
  ports?: ContainerPort[];
  readinessProbe?: Probe;
  resources?: ResourceRequirements;
  restartPolicyRules?: ContainerRestartRule[];
  securityContext?: SecurityContext;
  startupProbe?: Probe;
  terminationMessagePolicy?: 'FallbackToLogsOnError' | 'File';
  volumeMounts?: VolumeMount[];
}

export interface EphemeralVolumeSource extends core.EphemeralVolumeSource {
  volumeClaimTemplate?: PersistentVolumeClaimTemplate;
}

export interface FileKeySelector {
  key?: string;
  optional?: boolean;
  path?: string;
  volumeName?: string;
}

export interface HPAScalingRules extends autoscaling.HPAScalingRules {
  tolerance?: string;
}

export interface HTTPGetAction extends core.HTTPGetAction {
  scheme?: 'HTTP' | 'HTTPS';
}

export interface HTTPIngressPath extends networking.HTTPIngressPath {
  pathType: 'Exact' | 'ImplementationSpecific' | 'Prefix';
}

export interface HTTPIngressRuleValue extends networking.HTTPIngressRuleValue {
  paths: HTTPIngressPath[];
}

export interface HorizontalPodAutoscalerBehavior extends autoscaling.HorizontalPodAutoscalerBehavior {
  scaleDown?: HPAScalingRules;
  scaleUp?: HPAScalingRules;
}

export interface HorizontalPodAutoscalerSpec extends autoscaling.HorizontalPodAutoscalerSpec {
  behavior?: HorizontalPodAutoscalerBehavior;
}

export interface HostPathVolumeSource extends core.HostPathVolumeSource {
  type?: 'BlockDevice' | 'CharDevice' | 'Directory' | 'DirectoryOrCreate' | 'File' | 'FileOrCreate' | 'Socket';
}

export interface ImageVolumeSource {
  pullPolicy?: 'Always' | 'IfNotPresent' | 'Never';
  reference?: string;
}

export interface IngressRule extends networking.IngressRule {
  http?: HTTPIngressRuleValue;
}

export interface IngressSpec extends networking.IngressSpec {
  rules?: IngressRule[];
}

export interface JobSpec extends batch.JobSpec {
  completionMode?: 'Indexed' | 'NonIndexed';
  podFailurePolicy?: PodFailurePolicy;
  podReplacementPolicy?: 'Failed' | 'TerminatingOrFailed';
  template: PodTemplateSpec;
}

export interface JobTemplateSpec extends batch.JobTemplateSpec {
  spec?: JobSpec;
}

export interface Lifecycle extends core.Lifecycle {
  postStart?: LifecycleHandler;
  preStop?: LifecycleHandler;
  stopSignal?: 'SIGABRT' | 'SIGALRM' | 'SIGBUS' | 'SIGCHLD' | 'SIGCLD' | 'SIGCONT' | 'SIGFPE' | 'SIGHUP' | 'SIGILL' | 'SIGINT' | 'SIGIO' | 'SIGIOT' | 'SIGKILL' | 'SIGPIPE' | 'SIGPOLL' | 'SIGPROF' | 'SIGPWR' | 'SIGQUIT' | 'SIGRTMAX' | 'SIGRTMAX-1' | 'SIGRTMAX-10' | 'SIGRTMAX-11' | 'SIGRTMAX-12' | 'SIGRTMAX-13' | 'SIGRTMAX-14' | 'SIGRTMAX-2' | 'SIGRTMAX-3' | 'SIGRTMAX-4' | 'SIGRTMAX-5' | 'SIGRTMAX-6' | 'SIGRTMAX-7' | 'SIGRTMAX-8' | 'SIGRTMAX-9' | 'SIGRTMIN' | 'SIGRTMIN+1' | 'SIGRTMIN+10' | 'SIGRTMIN+11' | 'SIGRTMIN+12' | 'SIGRTMIN+13' | 'SIGRTMIN+14' | 'SIGRTMIN+15' | 'SIGRTMIN+2' | 'SIGRTMIN+3' | 'SIGRTMIN+4' | 'SIGRTMIN+5' | 'SIGRTMIN+6' | 'SIGRTMIN+7' | 'SIGRTMIN+8' | 'SIGRTMIN+9' | 'SIGSEGV' | 'SIGSTKFLT' | 'SIGSTOP' | 'SIGSYS' | 'SIGTERM' | 'SIGTRAP' | 'SIGTSTP' | 'SIGTTIN' | 'SIGTTOU' | 'SIGURG' | 'SIGUSR1' | 'SIGUSR2' | 'SIGVTALRM' | 'SIGWINCH' | 'SIGXCPU' | 'SIGXFSZ';
}

export interface LifecycleHandler extends core.LifecycleHandler {
  httpGet?: HTTPGetAction;
}

export interface NodeAffinity extends core.NodeAffinity {
  preferredDuringSchedulingIgnoredDuringExecution?: PreferredSchedulingTerm[];
  requiredDuringSchedulingIgnoredDuringExecution?: NodeSelector;
}

export interface NodeSelector extends core.NodeSelector {
  nodeSelectorTerms: NodeSelectorTerm[];
}

export interface NodeSelectorRequirement extends core.NodeSelectorRequirement {
  operator: 'DoesNotExist' | 'Exists' | 'Gt' | 'In' | 'Lt' | 'NotIn';
}

export interface NodeSelectorTerm extends core.NodeSelectorTerm {
  matchExpressions?: NodeSelectorRequirement[];
  matchFields?: NodeSelectorRequirement[];
}

export interface PersistentVolumeClaim extends core.PersistentVolumeClaim {
  spec?: PersistentVolumeClaimSpec;
}

export interface PersistentVolumeClaimSpec extends core.PersistentVolumeClaimSpec {
  accessModes?: ('ReadOnlyMany' | 'ReadWriteMany' | 'ReadWriteOnce' | 'ReadWriteOncePod')[];
  volumeMode?: 'Block' | 'Filesystem';
}

export interface PersistentVolumeClaimTemplate extends core.PersistentVolumeClaimTemplate {
  spec: PersistentVolumeClaimSpec;
}

export interface PodCertificateProjection {
  certificateChainPath?: string;
  credentialBundlePath?: string;
  keyPath?: string;
  keyType?: string;
  maxExpirationSeconds?: number;
  signerName?: string;
  userAnnotations?: Record<string, string>;
}

export interface PodDisruptionBudgetSpec extends policy.PodDisruptionBudgetSpec {
  unhealthyPodEvictionPolicy?: 'AlwaysAllow' | 'IfHealthyBudget';
}

export interface PodFailurePolicy extends batch.PodFailurePolicy {
  rules: PodFailurePolicyRule[];
}

export interface PodFailurePolicyOnExitCodesRequirement extends batch.PodFailurePolicyOnExitCodesRequirement {
  operator: 'In' | 'NotIn';
}

export interface PodFailurePolicyRule extends batch.PodFailurePolicyRule {
  action: 'Count' | 'FailIndex' | 'FailJob' | 'Ignore';
  onExitCodes?: PodFailurePolicyOnExitCodesRequirement;
}

export interface PodResourceClaim extends core.PodResourceClaim {
  resourceClaimName?: string;
  resourceClaimTemplateName?: string;
}

export interface PodSchedulingGroup {
  podGroupName?: string;
}

export interface PodSecurityContext extends core.PodSecurityContext {
  appArmorProfile?: AppArmorProfile;
  fsGroupChangePolicy?: 'Always' | 'OnRootMismatch';
  seLinuxChangePolicy?: string;
  seccompProfile?: SeccompProfile;
  supplementalGroupsPolicy?: 'Merge' | 'Strict';
}

export interface PodSpec extends core.PodSpec {
  affinity?: Affinity;
  containers: Container[];
  dnsPolicy?: 'ClusterFirst' | 'ClusterFirstWithHostNet' | 'Default' | 'None';
  ephemeralContainers?: EphemeralContainer[];
  hostnameOverride?: string;
  initContainers?: Container[];
  preemptionPolicy?: 'Never' | 'PreemptLowerPriority';
  resourceClaims?: PodResourceClaim[];
  resources?: ResourceRequirements;
  restartPolicy?: 'Always' | 'Never' | 'OnFailure';
  schedulingGroup?: PodSchedulingGroup;
  securityContext?: PodSecurityContext;
  tolerations?: Toleration[];
  topologySpreadConstraints?: TopologySpreadConstraint[];
  volumes?: Volume[];
}

export interface PodTemplateSpec extends core.PodTemplateSpec {
  spec?: PodSpec;
}

export interface PreferredSchedulingTerm extends core.PreferredSchedulingTerm {
  preference: NodeSelectorTerm;
}

export interface Probe extends core.Probe {
  httpGet?: HTTPGetAction;
}

export interface ProjectedVolumeSource extends core.ProjectedVolumeSource {
  sources?: VolumeProjection[];
}

export interface ResourceClaim extends core.ResourceClaim {
  request?: string;
}

export interface ResourceRequirements extends core.ResourceRequirements {
  claims?: ResourceClaim[];
}

export interface SeccompProfile extends core.SeccompProfile {
  type: 'Localhost' | 'RuntimeDefault' | 'Unconfined';
}

export interface SecurityContext extends core.SecurityContext {
  appArmorProfile?: AppArmorProfile;
  procMount?: 'Default' | 'Unmasked';
  seccompProfile?: SeccompProfile;
}

export interface ServicePort extends core.ServicePort {
  protocol?: 'SCTP' | 'TCP' | 'UDP';
}

export interface ServiceSpec extends core.ServiceSpec {
  externalTrafficPolicy?: 'Cluster' | 'Local';
  internalTrafficPolicy?: 'Cluster' | 'Local';
  ipFamilies?: ('IPv4' | 'IPv6')[];
  ipFamilyPolicy?: 'PreferDualStack' | 'RequireDualStack' | 'SingleStack';
  ports?: ServicePort[];
  sessionAffinity?: 'ClientIP' | 'None';
  type?: 'ClusterIP' | 'ExternalName' | 'LoadBalancer' | 'NodePort';
}

export interface StatefulSetSpec extends apps.StatefulSetSpec {
  podManagementPolicy?: 'OrderedReady' | 'Parallel';
  template: PodTemplateSpec;
  updateStrategy?: StatefulSetUpdateStrategy;
  volumeClaimTemplates?: PersistentVolumeClaim[];
}

export interface StatefulSetUpdateStrategy extends apps.StatefulSetUpdateStrategy {
  type?: 'OnDelete' | 'RollingUpdate';
}

export interface Toleration extends core.Toleration {
  effect?: 'NoExecute' | 'NoSchedule' | 'PreferNoSchedule';
  operator?: 'Equal' | 'Exists' | 'Gt' | 'Lt';
}

export interface TopologySpreadConstraint extends core.TopologySpreadConstraint {
  nodeAffinityPolicy?: 'Honor' | 'Ignore';
  nodeTaintsPolicy?: 'Honor' | 'Ignore';
  whenUnsatisfiable: 'DoNotSchedule' | 'ScheduleAnyway';
}

export interface Volume extends core.Volume {
  azureDisk?: AzureDiskVolumeSource;
  ephemeral?: EphemeralVolumeSource;
  hostPath?: HostPathVolumeSource;
  image?: ImageVolumeSource;
  projected?: ProjectedVolumeSource;
}

export interface VolumeMount extends core.VolumeMount {
  mountPropagation?: 'Bidirectional' | 'HostToContainer' | 'None';
}

export interface VolumeProjection extends core.VolumeProjection {
  podCertificate?: PodCertificateProjection;
}
