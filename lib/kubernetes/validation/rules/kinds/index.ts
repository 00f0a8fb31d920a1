import type { RulesByKind } from '../../field';
import { checkAutoscaler } from './autoscaler';
import { checkConfigMap, checkSecret } from './config';
import { checkDefinition } from './definition';
import { checkEndpointSlice, checkEndpoints } from './endpoints';
import { checkIngress, checkIngressClass } from './ingress';
import { checkNetworkPolicy } from './network-policy';
import { checkLimitRange, checkResourceQuota } from './quotas';
import { checkBinding, checkRole } from './rbac';
import { checkService } from './service';
import {
  checkDisruptionBudget,
  checkLease,
  checkNamespace,
  checkPriorityClass,
  checkRuntimeClass,
} from './small-kinds';
import { checkClaim, checkStorageClass, checkVolume } from './storage';
import { checkWebhooks } from './webhooks';

/** A kind that is not here, such as ServiceAccount, is checked by its schema and metadata alone. */
export const KIND_RULES: RulesByKind = {
  ConfigMap: checkConfigMap,
  Endpoints: checkEndpoints,
  LimitRange: checkLimitRange,
  Namespace: checkNamespace,
  PersistentVolume: checkVolume,
  PersistentVolumeClaim: checkClaim,
  ResourceQuota: checkResourceQuota,
  Secret: checkSecret,
  Service: checkService,
  'ClusterRole.rbac.authorization.k8s.io': checkRole,
  'ClusterRoleBinding.rbac.authorization.k8s.io': checkBinding,
  'CustomResourceDefinition.apiextensions.k8s.io': checkDefinition,
  'EndpointSlice.discovery.k8s.io': checkEndpointSlice,
  'HorizontalPodAutoscaler.autoscaling': checkAutoscaler,
  'Ingress.networking.k8s.io': checkIngress,
  'IngressClass.networking.k8s.io': checkIngressClass,
  'Lease.coordination.k8s.io': checkLease,
  'MutatingWebhookConfiguration.admissionregistration.k8s.io': checkWebhooks,
  'NetworkPolicy.networking.k8s.io': checkNetworkPolicy,
  'PodDisruptionBudget.policy': checkDisruptionBudget,
  'PriorityClass.scheduling.k8s.io': checkPriorityClass,
  'Role.rbac.authorization.k8s.io': checkRole,
  'RoleBinding.rbac.authorization.k8s.io': checkBinding,
  'RuntimeClass.node.k8s.io': checkRuntimeClass,
  'StorageClass.storage.k8s.io': checkStorageClass,
  'ValidatingWebhookConfiguration.admissionregistration.k8s.io': checkWebhooks,
};
