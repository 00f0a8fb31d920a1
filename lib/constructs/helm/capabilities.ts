import { memoize, valueAt } from '../../core/data';
import { isCrd, type KubeObject } from '../../kubernetes/objects';
import { NEWEST_SERVER } from '../../kubernetes/validation/schema/types';
import { kindsOnByDefault } from '../../kubernetes/validation/schema/versions';

/** Turns `1.33` into `v1.33.0`, as a cluster reports it. The default is the one that the checks assume. */
export function fullVersion(version = `1.${NEWEST_SERVER}`): string {
  return version.replace(/^v?(\d+\.\d+)(\.\d+)?/, (_all, minor: string, patch = '.0') => `v${minor}${patch}`);
}

/** What `.Capabilities.APIVersions` has on a cluster of this version with no CRD. */
export const builtInApis = memoize((version: string): readonly string[] =>
  joinApis(...kindsOnByDefault(Number(version.split('.')[1])).map(({ apiVersion, kind }) => apisOf(apiVersion, kind))),
);

/** What the CRDs among some objects add to it. They have not been checked yet. */
export function customApis(objects: readonly KubeObject[]): string[] {
  return objects.filter(isCrd).flatMap(({ spec }) => {
    const [group, kind, versions] = [['group'], ['names', 'kind'], ['versions']].map((path) => valueAt(spec, path));
    const served = Array.isArray(versions) ? versions.filter((version) => version?.served !== false) : [];
    return served.flatMap((version) => apisOf(`${group}/${version?.name}`, String(kind)));
  });
}

export function apisOf(apiVersion: string, kind: string): string[] {
  return [apiVersion, `${apiVersion}/${kind}`];
}

/** Sorted and without repeats, since the list is part of a cache entry's name. */
export function joinApis(...lists: (readonly string[])[]): string[] {
  return [...new Set(lists.flat())].sort();
}
