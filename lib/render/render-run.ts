import * as path from 'node:path';
import type { IResolver } from 'cdk8s';
import { Includes } from '../constructs/includes';
import type { InstanceChart } from '../constructs/instance-chart';
import { displaySource } from '../core/call-site';
import { valueAt } from '../core/data';
import { fail } from '../core/errors';
import type { Problem } from '../core/problem';
import { quote } from '../core/text';
import { problemsOfThrow } from '../core/thrown';
import type { FactsByUnit } from '../delivery/sync-objects';
import { readManifestsAt } from '../exec/manifests-at';
import { isCrd, type KubeObject } from '../kubernetes/objects';
import type { PatchWatcher } from '../kubernetes/patches';
import type { ResolvedCluster, ResolvedFleet, ResolvedInstance } from '../resolve/model';
import { type SavedAdmission, savedAdmissionReader } from '../resolve/saved-admission';
import type { RenderedCluster } from './model';
import { References } from './references';
import { ViewUse } from './view-use';

const HINT = 'List CustomResourceDefinitions of apiextensions.k8s.io/v1, or files and folders that hold them.';

interface FleetCrds {
  readonly objects: readonly KubeObject[];
  /** What is wrong with the `crds` setting. */
  readonly problems: readonly Problem[];
}

/** How a `ClusterFleet`, or a command that explains, takes part in a run. */
export interface RenderHooks {
  /** Those that the user gave to its App. */
  readonly resolvers?: readonly IResolver[];
  /** The charts and manifests that its constructs were made with, so that a synth saves those to the cache. */
  readonly includes?: Includes;
  /** Sees the constructs of each instance that has rendered. */
  onRendered?(instance: ResolvedInstance, scope: InstanceChart): void;
  /** Called for each render of an instance that has patches. */
  watchPatches?(instance: ResolvedInstance): PatchWatcher;
  /** The constructs that it holds for an instance. The template is then not run again. */
  scopeOf?(instance: ResolvedInstance): InstanceChart | undefined;
  /** Applies what the user did to a cluster's chart outside its instances. */
  amend?(rendered: RenderedCluster): RenderedCluster;
}

/** What all the instances of one run share, so that nothing is read twice. A later run reads the files again. */
export class RenderRun {
  /** The charts and manifests that templates have asked for. */
  readonly includes: Includes;
  /** Of each cluster that has been rendered, for the cluster that holds its sync objects. */
  readonly unitFacts = new Map<string, FactsByUnit>();
  readonly references: References;
  readonly view: ViewUse;
  /** The clusters that it will render, in order, if its caller knows. Helm can then work for several at once. */
  clustersAhead: readonly ResolvedCluster[] = [];
  /** What `discover --admission` saved for a cluster. */
  readonly savedAdmission: (cluster: string) => SavedAdmission;
  #crds: FleetCrds | undefined;

  constructor(
    readonly fleet: ResolvedFleet,
    readonly hooks: RenderHooks = {},
  ) {
    this.references = new References(fleet);
    this.view = new ViewUse(fleet.view);
    this.savedAdmission = savedAdmissionReader(fleet.folder);
    this.includes = hooks.includes ?? new Includes(fleet.definition.root, () => this.crds.objects);
  }

  /** The CRDs that a cluster has besides those that it renders. Those that were seen there come last, and so win. */
  crdsOn(cluster: string): KubeObject[] {
    return this.installedOn(cluster).filter(isCrd);
  }

  installedOn(cluster: string): KubeObject[] {
    return [...this.crds.objects, ...this.savedAdmission(cluster).objects];
  }

  /** The CRDs of the fleet's `crds` setting, read on first use. */
  get crds(): FleetCrds {
    this.#crds ??= readCrds(this.fleet);
    return this.#crds;
  }
}

function readCrds({ definition, folder }: ResolvedFleet): FleetCrds {
  const { crds = [], root, locate } = definition;
  const problems: Problem[] = [];
  const objects = [crds].flat().flatMap((entry, index) => {
    try {
      return crdsOf(entry, root);
    } catch (thrown) {
      const details = { ...displaySource(folder, locate()), field: `crds[${index}]` };
      problems.push(...problemsOfThrow(thrown, 'reading it', folder, details));
      return [];
    }
  });
  return { objects, problems };
}

function crdsOf(entry: unknown, root: string | undefined): KubeObject[] {
  if (typeof entry !== 'string') return [checked(entry, {})];
  if (root === undefined) {
    fail(`the path ${quote(entry)} needs the fleet's root`, {
      hint: "Give defineFleet a root: path.join(__dirname, '..').",
    });
  }
  // An operator's install file holds its workloads too.
  const crds = readManifestsAt(path.resolve(root, entry), root).filter(({ object }) => isCrd(object));
  if (crds.length === 0) fail(`${entry} holds no CustomResourceDefinition`, { hint: HINT });
  return crds.map(({ object, file, line }) => checked(object, { file, line }));
}

function checked(crd: unknown, place: { file?: string; line?: number }): KubeObject {
  if (!isCrd(crd)) fail('this is not a CustomResourceDefinition', { ...place, hint: HINT });
  const versions = valueAt(crd, ['spec', 'versions']);
  const names = [
    valueAt(crd, ['spec', 'group']),
    valueAt(crd, ['spec', 'names', 'kind']),
    ...(Array.isArray(versions) ? versions.map((version) => valueAt(version, ['name'])) : [undefined]),
  ];
  if (names.some((name) => typeof name !== 'string')) {
    fail('the CRD lacks spec.group, spec.names.kind or the names of spec.versions', { ...place, hint: HINT });
  }
  return crd;
}
