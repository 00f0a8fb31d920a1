import type { Construct } from 'constructs';
import { fail } from '../../core/errors';
import { quote } from '../../core/text';
import type { ScalingTarget } from './cdk8s-plus';
import type { WorkloadProps } from './layers';
import type { WorkloadService } from './service-object';
import { TemplatedWorkload } from './templated-workload';
import type { WorkloadKind } from './workload';

/** A Deployment or a StatefulSet: its pods keep running, and can be reached and scaled. */
export abstract class ReplicatedWorkload extends TemplatedWorkload {
  /** The Service, if there is one. */
  readonly service: WorkloadService | undefined;
  private isAutoscaled = false;

  /** @internal */
  protected constructor(scope: Construct, id: string, props: WorkloadProps, kind: WorkloadKind) {
    super(scope, id, props, kind);
    this.service = this.node.tryFindChild('Service') as WorkloadService | undefined;
    if (this.manifests.Autoscaler) this.markHasAutoscaler();
  }

  get hasAutoscaler(): boolean {
    return this.isAutoscaled;
  }

  /** Leaves `replicas` to an autoscaler. Call it yourself for one that is not from cdk8s-plus, such as KEDA's. */
  markHasAutoscaler(): void {
    this.isAutoscaled = true;
    (this.manifests.Resource.spec as { replicas?: number }).replicas = undefined;
  }

  /** For a cdk8s-plus `HorizontalPodAutoscaler`. */
  toScalingTarget(): ScalingTarget {
    const { apiVersion, kind } = this.apiObject;
    return { apiVersion, kind, name: this.name, containers: this.containers };
  }

  /** The Service, for `IngressBackend.fromService()`. It takes on the type of whichever cdk8s-plus you call. */
  toService<Service extends Pick<WorkloadService, 'name' | 'ports'> = WorkloadService>(): Service {
    if (this.service === undefined) {
      fail(`${quote(this.name)} has no Service`, { hint: 'Set "port", and leave "service" on.' });
    }
    return this.service as unknown as Service;
  }
}
