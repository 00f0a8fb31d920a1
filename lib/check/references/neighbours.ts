import type { PodSpec } from 'kubernetes-types/core/v1';
import type { StringMap } from '../../core/data';
import type { KubeObject } from '../../kubernetes/objects';
import { podOf } from '../../kubernetes/pod-template';

/** The objects that were rendered with one, in its namespace. */
export class Neighbours {
  constructor(
    private readonly objects: readonly KubeObject[],
    private readonly namespace: string | undefined,
  ) {}

  /** An object of the core group. */
  find(kind: string, name: string | undefined): KubeObject | undefined {
    return this.objects.find(
      ({ apiVersion, kind: itsKind, metadata }) =>
        itsKind === kind && apiVersion === 'v1' && metadata.name === name && metadata.namespace === this.namespace,
    );
  }

  podsMatching(selector: StringMap): PodSpec[] {
    const pods: PodSpec[] = [];
    for (const object of this.objects) {
      const pod = object.metadata.namespace === this.namespace ? podOf(object) : undefined;
      if (pod && Object.keys(selector).every((key) => pod.labels?.[key] === selector[key])) pods.push(pod.spec);
    }
    return pods;
  }
}
