import type { PersistentVolumeClaim, PodTemplate } from 'kubernetes-types/core/v1';
import { checkPod, checkPodTemplate } from '../pod';
import type { Rule } from '../rule';
import { checkPolicy, checkPolicyBinding } from './admission-policies';
import { checkAutoscaler } from './autoscaler';
import { checkConfigMap, checkSecret } from './config';
import { checkCrd } from './crd';
import { checkCronJob } from './cron-job';
import { checkJob } from './job';
import { checkIngress, checkIngressClass, checkNetworkPolicy } from './networking';
import { checkLimitRange, checkResourceQuota } from './quotas';
import { checkBinding, checkRole } from './rbac';
import { checkEndpointSlice, checkEndpoints, checkService } from './service';
import {
  checkDisruptionBudget,
  checkLease,
  checkNamespace,
  checkPriorityClass,
  checkRuntimeClass,
} from './small-kinds';
import { checkClaimSpec, checkStorageClass, checkVolume } from './storage';
import { checkWebhooks } from './webhooks';
import {
  checkDaemonSet,
  checkDeployment,
  checkReplicaSet,
  checkReplicationController,
  checkStatefulSet,
} from './workloads';

/** Rules by `Kind.group`. A kind that is not here, such as ServiceAccount, is checked by its schema and metadata alone. */
export const KIND_RULES: Readonly<Record<string, Rule>> = {
  ConfigMap: checkConfigMap,
  Endpoints: checkEndpoints,
  LimitRange: checkLimitRange,
  Namespace: checkNamespace,
  PersistentVolume: checkVolume,
  PersistentVolumeClaim: ({ spec }: PersistentVolumeClaim, root) => checkClaimSpec(spec, root.at('spec')),
  Pod: checkPod,
  PodTemplate: ({ template }: PodTemplate, root) => checkPodTemplate(template, root.at('template')),
  ReplicationController: checkReplicationController,
  ResourceQuota: checkResourceQuota,
  Secret: checkSecret,
  Service: checkService,
  'ClusterRole.rbac.authorization.k8s.io': checkRole,
  'ClusterRoleBinding.rbac.authorization.k8s.io': checkBinding,
  'CronJob.batch': checkCronJob,
  'CustomResourceDefinition.apiextensions.k8s.io': checkCrd,
  'DaemonSet.apps': checkDaemonSet,
  'Deployment.apps': checkDeployment,
  'EndpointSlice.discovery.k8s.io': checkEndpointSlice,
  'HorizontalPodAutoscaler.autoscaling': checkAutoscaler,
  'Ingress.networking.k8s.io': checkIngress,
  'IngressClass.networking.k8s.io': checkIngressClass,
  'Job.batch': checkJob,
  'Lease.coordination.k8s.io': checkLease,
  'MutatingWebhookConfiguration.admissionregistration.k8s.io': checkWebhooks,
  'NetworkPolicy.networking.k8s.io': checkNetworkPolicy,
  'PodDisruptionBudget.policy': checkDisruptionBudget,
  'PriorityClass.scheduling.k8s.io': checkPriorityClass,
  'ReplicaSet.apps': checkReplicaSet,
  'Role.rbac.authorization.k8s.io': checkRole,
  'RoleBinding.rbac.authorization.k8s.io': checkBinding,
  'RuntimeClass.node.k8s.io': checkRuntimeClass,
  'StatefulSet.apps': checkStatefulSet,
  'StorageClass.storage.k8s.io': checkStorageClass,
  'ValidatingAdmissionPolicy.admissionregistration.k8s.io': checkPolicy,
  'ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io': checkPolicyBinding,
  'ValidatingWebhookConfiguration.admissionregistration.k8s.io': checkWebhooks,
};
