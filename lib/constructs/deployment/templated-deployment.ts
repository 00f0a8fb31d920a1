import type { Construct } from 'constructs';
import type { DeploymentSpec, DeploymentStrategy } from '../../kubernetes/api-types';
import { DEPLOYMENT_LABEL } from '../../kubernetes/objects';
import { buildCompanions } from './companions';
import { ReplicatedWorkload } from './replicated-workload';
import type { DeploymentSettings, TemplatedDeploymentProps } from './settings';
import { keysOf, mapOf, REPLICATED_SHAPES, reportConflict } from './shape';
import type { WorkloadKind } from './workload';

const DEPLOYMENT: WorkloadKind<DeploymentSettings> = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  label: DEPLOYMENT_LABEL,
  shapes: {
    ...REPLICATED_SHAPES,
    strategy: mapOf(keysOf<DeploymentStrategy>()('type rollingUpdate')),
    spec: mapOf(
      keysOf<NonNullable<DeploymentSettings['spec']>>()(
        'minReadySeconds paused progressDeadlineSeconds revisionHistoryLimit',
      ),
    ),
  },
  spec({ settings, selector, root }, template): DeploymentSpec {
    const { replicas, strategy } = settings;
    if (strategy?.type === 'Recreate' && strategy.rollingUpdate) {
      reportConflict('type: Recreate', root.at('strategy').at('rollingUpdate'));
    }
    // Not a spread, which makes the literal around it several times slower.
    return Object.assign({ replicas, strategy, selector, template }, settings.spec);
  },
  companions: buildCompanions,
};

/** A Deployment and the objects around it, from a template of settings that the props override. */
export class TemplatedDeployment extends ReplicatedWorkload {
  constructor(scope: Construct, id: string, props: TemplatedDeploymentProps) {
    super(scope, id, props, DEPLOYMENT);
  }
}
