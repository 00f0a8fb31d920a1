import { object, selector, values, variants } from './variants';

const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'shop' };
const average = { type: 'AverageValue', averageValue: '1' };
const metrics = [
  { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 150 } } },
  { type: 'ContainerResource', containerResource: { name: 'memory', container: 'main', target: average } },
  { type: 'Pods', pods: { metric: { name: 'requests', selector: { matchLabels: { a: 'b' } } }, target: average } },
  {
    type: 'Object',
    object: { describedObject: scaleTargetRef, metric: { name: 'hits' }, target: { type: 'Value', value: '1k' } },
  },
  { type: 'External', external: { metric: { name: 'queue' }, target: average } },
];
const scaleUp = {
  stabilizationWindowSeconds: 0,
  selectPolicy: 'Max',
  policies: [{ type: 'Pods', value: 4, periodSeconds: 1800 }],
};

export default [
  ...variants(
    object('autoscaling/v2', 'HorizontalPodAutoscaler', {
      spec: { scaleTargetRef, minReplicas: 2, maxReplicas: 2, metrics, behavior: { scaleUp, scaleDown: {} } },
    }),
    [
      { 'spec.metrics': undefined },
      { 'spec.scaleTargetRef': { apiVersion: 'v1', kind: 'ReplicationController', name: 'a' } },
    ],
    [
      { 'spec.minReplicas': 0 },
      { 'spec.maxReplicas': 1 },
      ...values('spec.scaleTargetRef.apiVersion', undefined, 'v1'),
      { 'spec.metrics[0].resource': undefined },
      { 'spec.metrics[0].pods': metrics[2].pods },
      ...values('spec.metrics[0].resource.target', { type: 'Utilization' }, { ...average, averageUtilization: 1 }),
      { 'spec.metrics[2].pods.target.averageValue': '0' },
      { 'spec.behavior.scaleUp.stabilizationWindowSeconds': 3601 },
      { 'spec.behavior.scaleUp.policies[0].periodSeconds': 1801 },
    ],
  ),
  ...variants(
    object('autoscaling/v1', 'HorizontalPodAutoscaler', {
      spec: { scaleTargetRef, maxReplicas: 3, targetCPUUtilizationPercentage: 80 },
    }),
    [],
    [{ 'spec.targetCPUUtilizationPercentage': 0 }],
  ),
  ...variants(
    object('policy/v1', 'PodDisruptionBudget', {
      spec: { minAvailable: '100%', selector, unhealthyPodEvictionPolicy: 'AlwaysAllow' },
    }),
    [{ spec: {} }, { spec: { maxUnavailable: 0 } }, { 'metadata.name': 'Any_Name' }],
    [...values('spec.minAvailable', -1, '1', '101%', '1.5%'), { 'spec.maxUnavailable': 0 }],
  ),
  ...variants(
    object('v1', 'ResourceQuota', {
      spec: { hard: { pods: '10', 'requests.cpu': '500m', 'count/jobs.batch': 3 }, scopes: ['NotTerminating'] },
    }),
    [
      {
        spec: {
          hard: {
            'requests.storage': '1Ti',
            'services.nodeports': 0,
            'hugepages-2Mi': '1Gi',
            'requests.example.com/gpu': '1.5',
          },
        },
      },
      {
        'spec.scopeSelector.matchExpressions': [
          { scopeName: 'PriorityClass', operator: 'In', values: ['high'] },
          { scopeName: 'NotBestEffort', operator: 'Exists' },
        ],
      },
    ],
    [
      ...values('spec.hard', { deployments: 1 }, { storage: '1Gi' }, { pods: '1.5' }, { cpu: '-1' }),
      ...values('spec.scopes', ['BestEffort'], ['Terminating', 'NotTerminating']),
      { 'spec.scopeSelector.matchExpressions': [{ scopeName: 'PriorityClass', operator: 'In' }] },
    ],
  ),
  ...variants(
    object('v1', 'LimitRange', {
      spec: {
        limits: [
          {
            type: 'Container',
            min: { cpu: '100m' },
            defaultRequest: { cpu: '0.1' },
            default: { cpu: 1 },
            max: { cpu: 2, 'example.com/gpu': 1 },
            maxLimitRequestRatio: { cpu: 20 },
          },
          { type: 'Pod', max: { memory: '1Gi' } },
          { type: 'PersistentVolumeClaim', min: { storage: '1Gi' } },
        ],
      },
    }),
    [],
    [
      { 'spec.limits[0].min.cpu': '200m' },
      { 'spec.limits[0].default.cpu': 3 },
      ...values('spec.limits[0].maxLimitRequestRatio.cpu', 21, '500m'),
      { 'spec.limits[1].default': { cpu: 1 } },
      { 'spec.limits[1].max': { storage: 1 } },
      ...values('spec.limits[1].type', 'Container', 'pod'),
      { 'spec.limits[2]': { type: 'PersistentVolumeClaim' } },
    ],
  ),
  ...variants(
    object('scheduling.k8s.io/v1', 'PriorityClass', { value: 1e9, preemptionPolicy: 'Never' }),
    [{ value: -1 }],
    [{ value: 1e9 + 1 }, { 'metadata.name': 'system-shop' }],
  ),
  ...variants(
    object('coordination.k8s.io/v1', 'Lease', { spec: { leaseDurationSeconds: 1, leaseTransitions: 0 } }),
    [{ 'metadata.finalizers': ['keep'] }],
    [{ 'spec.leaseDurationSeconds': 0 }],
  ),
  ...variants(
    object('node.k8s.io/v1', 'RuntimeClass', {
      handler: 'runsc',
      overhead: { podFixed: { cpu: '100m' } },
      scheduling: { nodeSelector: { a: 'b' }, tolerations: [{ key: 'a', operator: 'Exists' }] },
    }),
    [],
    [{ handler: 'a.b' }, { 'scheduling.tolerations': [{}] }, { 'overhead.podFixed.cpu': -1 }],
  ),
];
