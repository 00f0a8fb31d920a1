import { append, memoize, valueAt } from '../../core/data';
import { groupKindOf, groupOf, type KubeObject, objectKey, objectName } from '../objects';
import { isClusterScoped } from '../scope';
import type { ClusterApi } from '../validation/cluster-api';
import { asAdmitted } from './defaults';
import type { Resource } from './policy-match';

type Kind = Pick<KubeObject, 'apiVersion' | 'kind'>;

/** The objects that are known to be on a cluster. A kind is validated and defaulted only once it is asked for. */
export class KnownObjects {
  private readonly byKind = new Map<string, KubeObject[]>();

  /** By namespace, which is empty for those that have none. */
  private readonly valid = memoize((groupKind: string): Map<string, KubeObject[]> => {
    const latest = new Map<string, KubeObject>();
    for (const object of this.unchecked(groupKind.split('.')[0] as string)) {
      if (groupKindOf(object) !== groupKind || !this.isValid(object)) continue;
      const admitted = asAdmitted(object, this.api);
      const earlier = latest.get(objectKey(object))?.metadata.labels;
      // Others may label a Namespace too, and an apply leaves their labels alone.
      if (groupKind === 'Namespace') admitted.metadata.labels = { ...earlier, ...admitted.metadata.labels };
      latest.set(objectKey(object), admitted);
    }
    const byNamespace = new Map<string, KubeObject[]>();
    for (const object of latest.values()) {
      append(byNamespace, (groupKind === 'Namespace' ? object.metadata.name : object.metadata.namespace) ?? '', object);
    }
    return byNamespace;
  });

  /** One of `objects` replaces a saved one with its name. */
  constructor(
    readonly api: ClusterApi,
    objects: readonly KubeObject[],
    private readonly saved: readonly KubeObject[],
  ) {
    for (const list of [saved, objects]) for (const object of list) append(this.byKind, object.kind, object);
  }

  /** The errors of an object that is applied are reported with it. Those of a saved one would go unseen. */
  private isValid(object: KubeObject): boolean {
    const problem = this.api.check(object).find(({ severity }) => severity === 'error');
    if (problem && this.saved.includes(object)) {
      this.api.skip(
        `the saved ${objectName(object)}`,
        problem.message,
        `it is not valid in Kubernetes 1.${this.api.minor}`,
      );
    }
    return problem === undefined;
  }

  /** As they were given, and of any API group. */
  unchecked(kind: string): readonly KubeObject[] {
    return this.byKind.get(kind) ?? [];
  }

  in(namespace: string | undefined, groupKind: string): readonly KubeObject[] {
    return this.valid(groupKind).get(namespace ?? '') ?? [];
  }

  namespace(name: string | undefined): KubeObject | undefined {
    return this.in(name, 'Namespace')[0];
  }

  params(kind: Kind, namespace: string | undefined): readonly KubeObject[] {
    const groupKind = groupKindOf(kind);
    const here = this.in(namespace, groupKind);
    // Without its CRD, only the objects themselves show that a kind has no namespace.
    return here.length > 0 || (this.api.knows(kind) && this.resourceOf(kind).isNamespaced)
      ? here
      : this.in('', groupKind);
  }

  resourceOf({ apiVersion, kind }: Kind): Resource {
    const crd = this.api.crdOf({ apiVersion, kind });
    const guessed = kind
      .toLowerCase()
      .replace(/([^aeiou])y$/, '$1ie')
      .replace(/(ss|us|x|ch|sh)$/, '$1e')
      .replace(/s?$/, 's');
    return {
      group: groupOf(apiVersion),
      version: apiVersion.slice(apiVersion.indexOf('/') + 1),
      resource: String(valueAt(crd, ['spec', 'names', 'plural']) ?? guessed),
      isNamespaced: crd ? valueAt(crd, ['spec', 'scope']) !== 'Cluster' : !isClusterScoped({ apiVersion, kind }),
    };
  }

  /** Whether an object's fields are the same in every API version of its kind. */
  hasOneShape(kind: Kind): boolean {
    const crd = this.api.crdOf(kind);
    return crd !== undefined && valueAt(crd, ['spec', 'conversion', 'strategy']) !== 'Webhook';
  }
}
