import * as path from 'node:path';
import type { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { displayPath } from '../core/call-site';
import { type DataMap, memoize } from '../core/data';
import { FleetError, problemsOf } from '../core/errors';
import type { Problem } from '../core/problem';
import { readManifestsAt } from '../exec/manifests-at';
import { fillNullTexts } from '../kubernetes/nulls';
import { groupKindOf, type KubeObject, objectKey } from '../kubernetes/objects';
import { clusterScopedKindsIn, isClusterScoped } from '../kubernetes/scope';
import { builtInApis, customApis, joinApis } from './helm/capabilities';
import { ChartStore } from './helm/chart-store';
import { readValuesFile } from './helm/values';
import { InstanceChart } from './instance-chart';
import { PlainObject } from './plain-object';

const ofApps = new WeakMap<Construct, Includes>();

/** What `HelmChart` and `Manifests` have read in one run, so that nothing is read twice. */
export class Includes {
  /** Those of the fleet's run. Outside a fleet, each App has its own. */
  static of(construct: Construct): Includes {
    const { root } = construct.node;
    const includes = InstanceChart.find(construct)?.instance.includes ?? ofApps.get(root) ?? new Includes();
    ofApps.set(root, includes);
    return includes;
  }

  readonly charts: ChartStore;
  readonly #manifests = new Map<string, { objects: KubeObject[] } | { problems: readonly Problem[] }>();
  readonly #values = memoize((target: string) => readValuesFile(target, displayPath(this.root, target)));
  /** What charts see as `.Capabilities.APIVersions` in a version of Kubernetes, before any instance adds a CRD. */
  readonly apiVersions = memoize((version: string) => joinApis(builtInApis(version), customApis(this.crds())));

  constructor(
    private readonly root?: string,
    readonly crds: () => readonly KubeObject[] = () => [],
  ) {
    this.charts = new ChartStore(root);
  }

  /** Relative paths start at the root, so that the current folder plays no part in a fleet. */
  resolve(user: Construct, target: string): string {
    return InstanceChart.find(user)?.instance.resolvePath?.(target) ?? path.resolve(this.root ?? '.', target);
  }

  values(user: Construct, target: string): readonly DataMap[] {
    return this.#values(this.resolve(user, target));
  }

  manifests(user: Construct, target: string): readonly KubeObject[] {
    const absolute = this.resolve(user, target);
    let result = this.#manifests.get(absolute);
    if (result === undefined) {
      const frozenFolder = InstanceChart.find(user)?.instance.frozenFolder;
      const allowsOddSpaces = frozenFolder !== undefined && absolute.startsWith(frozenFolder);
      try {
        result = {
          objects: readManifestsAt(absolute, this.root, undefined, { allowsOddSpaces }).map(({ object }) => object),
        };
        result.objects.forEach(fillNullTexts);
      } catch (thrown) {
        result = { problems: problemsOf(thrown) };
      }
      this.#manifests.set(absolute, result);
    }
    if ('problems' in result) throw new FleetError(result.problems);
    return result.objects;
  }
}

/** cdk8s gives every object its chart's namespace, whatever its kind. */
class ClusterScopedObject extends PlainObject {
  override toJson(): KubeObject {
    const object = super.toJson();
    delete object.metadata.namespace;
    return object;
  }
}

/** Makes a construct of each object, and leaves the data as it is, since instances share it. */
export function addObjects(scope: Construct, objects: readonly KubeObject[], namespace?: string): ApiObject[] {
  const customKinds = new Set(clusterScopedKindsIn(objects));
  return objects.map((object, index) => {
    const key = objectKey(object).replaceAll('/', ':');
    // An object that is there twice is left for the fleet's checks to report.
    const id = scope.node.tryFindChild(key) ? `${key}:${index}` : key;
    if (isClusterScoped(object) || customKinds.has(groupKindOf(object))) {
      return new ClusterScopedObject(scope, id, object);
    }
    return new PlainObject(scope, id, { ...object, metadata: { namespace, ...object.metadata } });
  });
}
