import { groupBy } from '../../core/data';
import { KubectlError, type Listing, listColumns, listObjects } from '../../exec/kubectl';
import { groupKindOf, groupOf, type KubeObject } from '../../kubernetes/objects';
import { GOOD, hasStatus, reportsReadiness } from './custom-health';

/** What a cluster answered about kinds that it may not serve, or may not let the user list. Kinds are `Kind.group`. */
export interface CustomObservation {
  readonly objects: readonly KubeObject[];
  /** Why a kind could not be read. */
  readonly unreadable: ReadonlyMap<string, string>;
  /** The kinds whose controller reports readiness, so that an object with no status has not been looked at. */
  readonly reporting: ReadonlySet<string>;
}

type Access = Omit<Listing, 'resources' | 'namespace'>;

export async function observeCustom(wanted: readonly KubeObject[], access: Access): Promise<CustomObservation> {
  const unreadable = new Map<string, string>();

  // One call fails as a whole. Halving finds the kinds at fault, so that they hold up no instance without them.
  async function list(kinds: readonly KubeObject[][]): Promise<KubeObject[]> {
    try {
      return await listObjects(listingOf(kinds.flat(), access));
    } catch (thrown) {
      if (!(thrown instanceof KubectlError) || !/^(?:not-served|forbidden|other)$/.test(thrown.reason)) throw thrown;
      const half = kinds.length >> 1;
      if (half > 0) return [...(await list(kinds.slice(0, half))), ...(await list(kinds.slice(half)))];
      const kind = groupKindOf(kinds[0]?.[0] as KubeObject);
      if (thrown.reason !== 'not-served') unreadable.set(kind, thrown.problems[0]?.message as string);
      return [];
    }
  }

  const objects = wanted.length === 0 ? [] : await list(groupBy(wanted, groupKindOf));
  const reporting = new Set(objects.filter(reportsReadiness).map(groupKindOf));
  const silent = objects.filter((object) => !hasStatus(object) && !reporting.has(groupKindOf(object)));
  if (silent.length > 0) {
    // A CRD's schema tells less: many have conditions that nothing ever sets. Reading it also takes more rights.
    const columns = await listColumns(listingOf(silent, access));
    for (const kind of new Set(silent.map(groupKindOf))) {
      if (columns.get(kind.toLowerCase())?.some((column) => GOOD.test(column))) reporting.add(kind);
    }
  }
  return { objects, unreadable, reporting };
}

/** It asks for the version in `dist/`, which is the one that a template's health function is written for. */
function listingOf(objects: readonly KubeObject[], access: Access): Listing {
  const resourceOf = ({ kind, apiVersion }: KubeObject): string =>
    `${kind}.${apiVersion.split('/').at(-1)}.${groupOf(apiVersion)}`;
  const namespaces = new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []));
  const namespace = namespaces.size === 1 ? [...namespaces][0] : undefined;
  return { ...access, resources: [...new Set(objects.map(resourceOf))].sort(), namespace };
}
