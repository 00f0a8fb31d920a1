import { canonicalJson } from '../../core/canonical-json';
import { groupBy } from '../../core/data';
import { fail, failOnErrors } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { count, listSome, quote } from '../../core/text';
import { DNS_LABEL_RULE, isDnsLabel } from '../../kubernetes/names';
import { groupKindOf, type KubeObject, objectKey, objectName } from '../../kubernetes/objects';
import { clusterScopedKindsIn, isClusterScoped } from '../../kubernetes/scope';
import { RenderRun } from '../../render/render-run';
import type { ResolvedFleet } from '../../resolve/model';
import type { ImportOptions, Original, PlacedOriginal } from './model';
import { withoutFleetMetadata } from './prove';

/** One path's copy of an object. */
type Copy = { readonly owner: PlacedOriginal; readonly object: KubeObject };

/** If more paths than this hold the same object, they are probably tenants without a namespace, not environments. */
const MAX_ENVIRONMENTS = 5;
const SEPARATE_HINT =
  "If they run on different clusters, give --cluster '{name}', or import each with its own --cluster. If they get their namespaces from elsewhere, give --namespace '{name}'.";

export function requireValidName(name: string, what: string): string {
  return isDnsLabel(name) ? name : fail(`${quote(name)} is not a valid name for a ${what}`, { hint: DNS_LABEL_RULE });
}

/** Gives each object its namespace and each original its cluster, so that no object has two owners. */
export function placeOriginals(
  read: readonly Original[],
  options: ImportOptions,
  fleet: ResolvedFleet,
  warnings: Problem[],
): PlacedOriginal[] {
  const originals = withNamespaces(read, options, fleet, warnings);
  const onClusters = (clusterOf: (original: Original) => string): PlacedOriginal[] =>
    originals.map((original) => {
      const cluster = requireValidName(clusterOf(original), 'cluster');
      return { ...original, cluster, ceded: [], id: `${cluster}/${options.template}/${original.name}` };
    });
  let placed = onClusters(({ cluster }) => cluster);

  const isInEveryPath = (copies: readonly Copy[]): boolean => ownersOf(copies).length === placed.length;
  const [conflict] = sharedObjects(placed).find((copies) => isInEveryPath(copies) && !areEqual(copies)) ?? [];
  if (conflict !== undefined && placed.length > 1 && placed.length <= MAX_ENVIRONMENTS && !placed[0]?.isFromArgo) {
    const separate = onClusters(({ cluster, name }) => `${cluster}-${name}`);
    // This guess is safe only for new clusters, whose folders nothing syncs yet.
    if (!separate.some(({ cluster }) => [...fleet.clusters, ...fleet.unmanaged].some(({ name }) => name === cluster))) {
      placed = separate;
      const clusters = listSome(separate.map(({ cluster }) => cluster));
      const message = `each path has its own version of this object, so they cannot all be on "${options.cluster}"; each got a new cluster: ${clusters}`;
      const hint = `To choose otherwise, undo the import. ${SEPARATE_HINT}`;
      warnings.push(warning(message, { object: objectName(conflict.object), hint }));
    }
  }
  return withSingleOwners(placed, warnings);
}

/** Fills in missing namespaces, and removes those of cluster-scoped objects. */
function withNamespaces(
  originals: readonly Original[],
  { namespace }: ImportOptions,
  fleet: ResolvedFleet,
  warnings: Problem[],
): Original[] {
  const crds = new RenderRun(fleet).crds.objects;
  const clusterScoped = new Set(clusterScopedKindsIn([...crds, ...originals.flatMap(({ objects }) => objects)]));
  let filled = 0;
  const result = originals.map((original) => ({
    ...original,
    objects: original.objects.map((read) => {
      const object = withoutFleetMetadata(read, read);
      if (isClusterScoped(object) || clusterScoped.has(groupKindOf(object))) delete object.metadata.namespace;
      else if (!object.metadata.namespace) {
        if (original.namespace === undefined) filled++;
        const name = (original.namespace ?? namespace ?? 'default').replaceAll('{name}', original.name);
        object.metadata.namespace = requireValidName(name, 'namespace');
      }
      return object;
    }),
  }));
  if (filled > 0) {
    const message = `${count(filled, 'object')} had no namespace, and got "${namespace ?? 'default'}"`;
    const hint =
      'If they run in another, such as a targetNamespace or a destination, undo the import and give --namespace.';
    warnings.push(warning(message, namespace === undefined ? { hint } : {}));
  }
  return result;
}

/** If several paths hold equal copies of an object, the first path keeps it. Copies that differ are an error. */
function withSingleOwners(placed: readonly PlacedOriginal[], warnings: Problem[]): PlacedOriginal[] {
  const problems: Problem[] = [];
  const duplicates = new Set<KubeObject>();
  for (const copies of sharedObjects(placed)) {
    const [{ owner, object }, ...others] = copies as [Copy, ...Copy[]];
    const place = { file: owner.path, object: objectName(object) };
    const otherPaths = listSome(ownersOf(copies).slice(1), 3);
    for (const other of others) duplicates.add(other.object);
    const isConflict = !areEqual(copies);
    if (isConflict && otherPaths === '') {
      const hint = 'Give each overlay as a path of its own.';
      problems.push(error('this path holds two versions of the object', { ...place, hint }));
    } else if (isConflict) {
      const message = `another version of this object is in ${otherPaths}, and a cluster can hold only one`;
      problems.push(error(message, { ...place, hint: SEPARATE_HINT }));
    } else if (otherPaths !== '') {
      const hint = `Give it to another instance before you remove ${owner.id}.`;
      warnings.push(warning(`the same object is in ${otherPaths}; only ${owner.id} renders it`, { ...place, hint }));
    }
  }
  const result = placed.map((one) => ({
    ...one,
    objects: one.objects.filter((object) => !duplicates.has(object)),
    ceded: one.objects.filter((object) => duplicates.has(object)),
  }));
  for (const { path: file, objects, ceded } of problems.length > 0 ? [] : result) {
    if (objects.length > 0) continue;
    const [message, hint] =
      ceded.length > 0
        ? ['other paths hold every object of this one', SEPARATE_HINT]
        : ['this path has no object to import', 'Leave it out.'];
    problems.push(error(message, { file, hint }));
  }
  failOnErrors(problems);
  return result;
}

/** The copies of each object that one cluster would get more than once. */
function sharedObjects(placed: readonly PlacedOriginal[]): Copy[][] {
  const all = placed.flatMap((owner) => owner.objects.map((object) => ({ owner, object })));
  const byObject = groupBy(all, ({ owner, object }) => `${owner.cluster}/${objectKey(object)}`);
  return byObject.filter((copies) => copies.length > 1);
}

function ownersOf(copies: readonly Copy[]): string[] {
  return [...new Set(copies.map(({ owner }) => owner.path))];
}

function areEqual(copies: readonly Copy[]): boolean {
  return new Set(copies.map(({ object }) => canonicalJson(object))).size === 1;
}
