import type { MetricSpec } from 'kubernetes-types/autoscaling/v2';
import type { KubeObject } from '../../kubernetes/objects';
import type { Faults } from './faults';
import type { Identity } from './identity';
import type { DeploymentSettings } from './settings';
import { listAt, unlessEmpty } from './shape';

export function buildAutoscaler(
  given: DeploymentSettings['autoscaling'],
  identity: Identity,
  faults: Faults,
): KubeObject | undefined {
  if (!given) return undefined;
  const { minReplicas, maxReplicas, behavior } = given;
  if (!Number.isInteger(maxReplicas) || maxReplicas < 1) {
    faults.addWrongKind(['autoscaling', 'maxReplicas'], maxReplicas, 'a whole number, 1 or more');
  } else if (minReplicas !== undefined && minReplicas > maxReplicas) {
    const message = `${minReplicas} is more than maxReplicas, ${maxReplicas}`;
    faults.add(['autoscaling', 'minReplicas'], message, 'Lower it, or raise maxReplicas.');
  }
  const metrics = unlessEmpty([
    ...utilization('cpu', given.targetCPUUtilizationPercentage),
    ...utilization('memory', given.targetMemoryUtilizationPercentage),
    ...listAt(given.metrics, ['autoscaling', 'metrics'], faults),
  ]);
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: identity.name };
  return {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: identity.companionMetadata('autoscaling', given),
    spec: { scaleTargetRef, minReplicas, maxReplicas, metrics, behavior },
  };
}

function utilization(name: string, averageUtilization: number | undefined): MetricSpec[] {
  if (averageUtilization === undefined) return [];
  return [{ type: 'Resource', resource: { name, target: { type: 'Utilization', averageUtilization } } }];
}

export function buildDisruptionBudget(
  given: DeploymentSettings['disruptionBudget'],
  identity: Identity,
  faults: Faults,
): KubeObject | undefined {
  if (!given) return undefined;
  const { minAvailable, maxUnavailable, unhealthyPodEvictionPolicy } = given;
  if (minAvailable === undefined && maxUnavailable === undefined) {
    faults.add(['disruptionBudget'], 'sets no limit', 'Set "minAvailable" or "maxUnavailable".');
  } else if (minAvailable !== undefined && maxUnavailable !== undefined) {
    faults.addConflict(['disruptionBudget', 'maxUnavailable'], 'minAvailable');
  }
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: identity.companionMetadata('disruptionBudget', given),
    spec: { selector: identity.selector, minAvailable, maxUnavailable, unhealthyPodEvictionPolicy },
  };
}
