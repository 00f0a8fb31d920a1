import type { ApiObject } from 'cdk8s';
import type { ServiceSpec } from '../../kubernetes/api-types';
import { PlainObject } from '../plain-object';

/** The Service of a workload. */
export interface WorkloadService extends ApiObject {
  /** Its first port. Only a headless Service can have none. */
  readonly port: number | undefined;
  readonly ports: readonly { readonly port: number; readonly name?: string }[];
}

export class ServiceObject extends PlainObject implements WorkloadService {
  get port(): number | undefined {
    return this.ports[0]?.port;
  }

  get ports(): WorkloadService['ports'] {
    return (this.toJson().spec as ServiceSpec).ports ?? [];
  }
}
