import * as path from 'node:path';
import type { Cluster } from '../config/cluster';
import type { ClusterView } from '../config/context';
import type { Fleet } from '../config/fleet';
import { isDefined, isInstance } from '../config/schemas';
import { compareText } from '../core/data';
import { fail } from '../core/errors';
import { Problems } from '../core/field';
import type { Problem } from '../core/problem';
import { deliveryResolver } from '../delivery/resolve';
import { isKubernetesVersion } from '../kubernetes/objects';
import { withoutAcknowledged } from './acknowledged';
import { withAdjustments } from './adjustments';
import { checkFleet, usableClusters, usableItems, validPolicies } from './definitions';
import { ClusterFacts, withoutFacts } from './facts';
import { fileResolver } from './file-access';
import type { Overlay } from './files/data-folder';
import { type ParsedLists, readDataFiles } from './files/read-data-files';
import { createFleetView } from './fleet-view';
import type { PlacedInstance, ResolvedCluster, ResolvedFleet, ResolvedInstance } from './model';
import { placedBy, placeInstances, readDefaults, readPlacements } from './placing';
import { type ReleaseOptions, Releases } from './releases';
import { resolveInstance } from './resolve-instance';
import type { Rollout } from './rollout/model';
import { readRollouts, unstagedRollouts } from './rollout/read-rollout';
import { staleHolds } from './rollout/waves';
import { savedVersion } from './saved-admission';
import { ValueLens } from './value-lens';
import { SharedValues } from './values/shared-values';
import { readTemplateFiles } from './values/template-files';
import { checkUnusedDefaults } from './values/unused-defaults';

const UNMANAGED_HINT = 'Remove `managed: false` from the cluster, or move its instances.';

export interface ResolveOptions extends ReleaseOptions {
  /** The fleet's `root`, or else the folder that it was loaded or run from. `dist/` is here. */
  readonly root: string;
  /** Files as an edit would leave them: a path from the root, and its new text or `null` if it is deleted. */
  readonly overlay?: Overlay;
  /** Saves a second resolve of the same code from parsing the lists that have not changed. */
  readonly parsedLists?: ParsedLists;
  /** In place of every cluster's own. */
  readonly kubernetesVersion?: string;
  /** Leaves out data files, waves and releases, so that only the declared instances render, from the working copies. */
  readonly isCodeOnly?: boolean;
}

/** Works out which instances are on which cluster at a given time. An instance's values are worked out only on request. */
export function resolveFleet(definition: Fleet, now: Date, options: ResolveOptions): ResolvedFleet {
  const { root: folder, overlay = new Map(), kubernetesVersion, isCodeOnly } = options;
  if (!isDefined(definition)) fail('this is not a fleet', { hint: 'Give the result of defineFleet().' });
  const root = typeof definition.root === 'string' ? definition.root : undefined;
  const problems = new Problems(folder);
  checkFleet(definition, problems);
  const releases = new Releases(folder, options);
  const templates = isCodeOnly
    ? unstagedRollouts(definition, problems)
    : readRollouts(definition, { folder, hasRoot: root !== undefined, overlay, releases }, problems);
  const rollouts = new Map([...templates].filter((entry): entry is [string, Rollout] => entry[1] !== undefined));
  const placements = readPlacements(definition);
  const fleetDefaults = readDefaults(definition, 'fleet', templates, problems);
  const declared = usableItems(definition.clusters, isDefined);
  const files =
    root !== undefined && path.isAbsolute(root) && !isCodeOnly
      ? readDataFiles(root, overlay, declared, templates, problems, options.parsedLists)
      : undefined;

  const sharedValues = new Map(
    [...rollouts].map(([name, rollout]) => {
      const beside = files ? readTemplateFiles(rollout, folder, overlay, problems) : { values: [] };
      return [name, new SharedValues(rollout, fleetDefaults, beside, releases)];
    }),
  );
  const factsByCluster = new Map<string, ClusterFacts>();
  const usable = usableClusters(files?.clusters ?? declared, problems).sort((a, b) => compareText(a.name, b.name));
  const managed = usable.filter(isManaged).map(({ name }) => name);
  const deliveryOf = deliveryResolver(definition.delivery, problems.about(definition).at('delivery'), managed);
  const hasExpired = ({ expiresAt }: PlacedInstance): boolean => expiresAt !== undefined && new Date(expiresAt) <= now;

  const clusters = usable.map((cluster): ResolvedCluster => {
    const { name } = cluster;
    const version = kubernetesVersion ?? cluster.kubernetesVersion ?? (files && savedVersion(folder, name));
    const view = viewOf({ ...cluster, kubernetesVersion: version }, root);
    const defaults = readDefaults(cluster, 'cluster', templates, problems);
    for (const shared of sharedValues.values()) shared.addCluster(name, defaults);
    factsByCluster.set(name, new ClusterFacts(cluster, view, rollouts, folder));
    const own = [...usableItems(cluster.instances, isInstance), ...(files?.instances.get(name) ?? [])];
    if (!isManaged(cluster)) {
      const message = `the cluster "${name}" is not managed, so this would never run`;
      if (own[0]) problems.about(own[0]).error(message, UNMANAGED_HINT);
      return { name, definition: cluster, view, delivery: undefined, instances: [], expired: [] };
    }
    const entries = withAdjustments([...own, ...placedBy(placements, view)], name, problems);
    const placed = placeInstances(entries, view, templates, problems);
    const instances = placed.filter((instance) => !hasExpired(instance));
    const delivery = deliveryOf(name, cluster.delivery, problems.about(cluster).at('delivery'));
    return { name, definition: cluster, view, delivery, instances, expired: placed.filter(hasExpired) };
  });

  const withFacts = (instance: PlacedInstance, problems: Problem[]): ClusterView | undefined =>
    factsByCluster.get(instance.cluster.name)?.viewFor(instance, problems);
  const parts = {
    definition,
    templates: new Map([...rollouts].map(([name, { template }]) => [name, template])),
    rollouts,
    sharedValues,
    lens: new ValueLens(),
    clusters: clusters.filter((cluster) => isManaged(cluster.definition)),
    unmanaged: clusters.filter((cluster) => !isManaged(cluster.definition)),
    withFacts,
    resolveInstance(placed: PlacedInstance, problems: Problem[]): ResolvedInstance | undefined {
      const cluster = withFacts(placed, problems);
      // Without its facts, its values are still checked.
      const instance =
        cluster === placed.cluster ? placed : { ...placed, ...(cluster ? { cluster } : { isValid: false }) };
      return resolveInstance(
        instance,
        sharedValues.get(placed.declared.template) as SharedValues,
        new Problems(folder, problems),
      );
    },
  };
  problems.list.push(...staleHolds(rollouts.values(), clusters));
  for (const shared of sharedValues.values()) checkUnusedDefaults(shared, clusters, problems);
  const policies = validPolicies(definition, problems);
  const view = createFleetView({ ...parts, clusters });
  const fleet = { ...parts, folder, now, policies, view };
  return { ...fleet, problems: withoutAcknowledged(problems.list, fleet) };
}

function isManaged({ managed }: Cluster): boolean {
  return managed !== false;
}

function viewOf({ name, labels, kubernetesVersion: given }: Cluster, root: string | undefined): ClusterView {
  // An invalid version has been reported, and must not reach the checks.
  const kubernetesVersion = isKubernetesVersion(given) ? given : undefined;
  const file = fileResolver(root, `clusters/${name}/files`);
  return withoutFacts({ name, labels: Object.freeze({ ...labels }), kubernetesVersion, file });
}
