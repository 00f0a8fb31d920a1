import { canonicalJson } from '../../core/canonical-json';
import { append } from '../../core/data';
import { fail, failOnErrors } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { count, listSome, quote } from '../../core/text';
import { DNS_LABEL_RULE, isDnsLabel } from '../../kubernetes/names';
import { groupKindOf, type KubeObject, objectKey, objectName } from '../../kubernetes/objects';
import { clusterScopedKindsIn, isClusterScoped } from '../../kubernetes/scope';
import { RenderRun } from '../../render/render-run';
import type { ResolvedFleet } from '../../resolve/model';
import type { ImportOptions } from './command-model';
import { withoutOurs } from './differences';
import type { ReadOriginal } from './read-originals';

/** An original on its cluster, with the objects that its instance must render. */
export interface PlacedOriginal extends ReadOriginal {
  readonly cluster: string;
  readonly id: string;
}

type Claim = { readonly owner: PlacedOriginal; readonly object: KubeObject };

/** More paths than this that all hold one object are more likely tenants that lack a namespace than environments. */
const MAX_ENVIRONMENTS = 5;
const APART_HINT =
  "If they run on different clusters, give --cluster '{name}', or import each with its own --cluster. If they get their namespaces from elsewhere, give --namespace '{name}'.";

export function requireLegal(name: string, of: string): string {
  return isDnsLabel(name) ? name : fail(`${quote(name)} is not a legal name for a ${of}`, { hint: DNS_LABEL_RULE });
}

/** Gives each object its namespace and each original its cluster, so that no object has two owners. */
export function placeOriginals(
  read: readonly ReadOriginal[],
  options: ImportOptions,
  fleet: ResolvedFleet,
  notes: Problem[],
): PlacedOriginal[] {
  const originals = withNamespaces(read, options, fleet, notes);
  const on = (pattern: string): PlacedOriginal[] =>
    originals.map((original) => {
      const cluster = requireLegal(pattern.replaceAll('{name}', original.name), 'cluster');
      return { ...original, cluster, id: `${cluster}/${options.template}/${original.name}` };
    });
  let placed = on(options.cluster);

  const rivalry = sharedObjects(placed).find((claims) => ownersOf(claims).length === placed.length && !agree(claims));
  if (rivalry !== undefined && placed.length > 1 && placed.length <= MAX_ENVIRONMENTS) {
    const apart = on(`${options.cluster}-{name}`);
    // Nothing syncs a new cluster's folder, so a wrong guess reaches no workload.
    if (!apart.some(({ cluster }) => [...fleet.clusters, ...fleet.unmanaged].some(({ name }) => name === cluster))) {
      placed = apart;
      const clusters = listSome(apart.map(({ cluster }) => cluster));
      const message = `each path has its own version of this object, so they cannot all be on "${options.cluster}"; each got a new cluster: ${clusters}`;
      notes.push(
        warning(message, {
          object: objectName((rivalry[0] as Claim).object),
          hint: `To choose otherwise, undo the import. ${APART_HINT}`,
        }),
      );
    }
  }
  return withSingleOwners(placed, notes);
}

function withNamespaces(
  originals: readonly ReadOriginal[],
  { namespace }: ImportOptions,
  fleet: ResolvedFleet,
  notes: Problem[],
): ReadOriginal[] {
  const crds = new RenderRun(fleet).crds.objects;
  const unscoped = new Set(clusterScopedKindsIn([...crds, ...originals.flatMap(({ objects }) => objects)]));
  let filled = 0;
  const result = originals.map((original) => ({
    ...original,
    objects: original.objects.map((read) => {
      const object = withoutOurs(read, read);
      if (isClusterScoped(object) || unscoped.has(groupKindOf(object))) delete object.metadata.namespace;
      else if (!object.metadata.namespace) {
        filled++;
        object.metadata.namespace = requireLegal(
          (namespace ?? 'default').replaceAll('{name}', original.name),
          'namespace',
        );
      }
      return object;
    }),
  }));
  if (filled > 0) {
    const hint =
      'If they run in another, such as a targetNamespace or a destination, undo the import and give --namespace.';
    notes.push(
      warning(
        `${count(filled, 'object')} had no namespace, and got "${namespace ?? 'default'}"`,
        namespace === undefined ? { hint } : {},
      ),
    );
  }
  return result;
}

/** An object that several paths hold alike stays with the first. */
function withSingleOwners(placed: readonly PlacedOriginal[], notes: Problem[]): PlacedOriginal[] {
  const problems: Problem[] = [];
  const copies = new Set<KubeObject>();
  for (const claims of sharedObjects(placed)) {
    const [{ owner, object }, ...others] = claims as [Claim, ...Claim[]];
    const place = { file: owner.path, object: objectName(object) };
    const also = listSome(ownersOf(claims).slice(1), 3);
    for (const other of others) copies.add(other.object);
    if (!agree(claims)) {
      problems.push(
        also === ''
          ? error('this path holds two versions of the object', {
              ...place,
              hint: 'Give each overlay as a path of its own.',
            })
          : error(`another version of this object is in ${also}, and a cluster can hold only one`, {
              ...place,
              hint: APART_HINT,
            }),
      );
    } else if (also !== '') {
      const hint = `Give it to another instance before you remove ${owner.id}.`;
      notes.push(warning(`the same object is in ${also}; only ${owner.id} renders it`, { ...place, hint }));
    }
  }
  const result = placed.map((one) => ({ ...one, objects: one.objects.filter((object) => !copies.has(object)) }));
  for (const { path: file, objects } of problems.length > 0 ? [] : result) {
    if (objects.length === 0)
      problems.push(error('other paths hold every object of this one', { file, hint: APART_HINT }));
  }
  failOnErrors(problems);
  return result;
}

function sharedObjects(placed: readonly PlacedOriginal[]): Claim[][] {
  const claims = new Map<string, Claim[]>();
  for (const owner of placed) {
    for (const object of owner.objects) append(claims, `${owner.cluster}/${objectKey(object)}`, { owner, object });
  }
  return [...claims.values()].filter((some) => some.length > 1);
}

function ownersOf(claims: readonly Claim[]): string[] {
  return [...new Set(claims.map(({ owner }) => owner.path))];
}

function agree(claims: readonly Claim[]): boolean {
  return new Set(claims.map(({ object }) => canonicalJson(object))).size === 1;
}
