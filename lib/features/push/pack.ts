import { fail, failOnErrors } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { count, listSome } from '../../core/text';
import type { SignatureKind } from '../../delivery/engine';
import type { ArtifactAddress } from '../../delivery/settings';
import { checkProject } from '../../fleet/check';
import type { KubeObject } from '../../kubernetes/objects';
import { followedTagOf } from '../../oci/address';
import { type Artifact, contentDigestOf, packLayer, readManifest, writeManifest } from '../../oci/artifact';
import { OutputFolder } from '../../output/output-folder';
import { clockOf } from '../../project/options';
import { distOf, type Project } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import { selectClusters } from '../../project/select';
import { RenderRun } from '../../render/render-run';
import type { ResolvedCluster, ResolvedFleet } from '../../resolve/model';
import { type Checkout, readCheckout } from './checkout';
import { readClusterContent } from './content';
import type { PushOptions } from './push';
import { signatureAskedBy } from './sign';

interface Target {
  readonly cluster: ResolvedCluster;
  readonly address: ArtifactAddress;
}

/** Its files are kept only in compressed form, so that a whole fleet fits in memory. */
export interface PackedCluster extends Target {
  /** What it has besides its files: the fleet's CRDs, and the objects that were saved from it. */
  readonly installed: readonly KubeObject[];
  readonly layer: Buffer;
  readonly manifest: Buffer;
  readonly artifact: Artifact;
  /** What its own sync objects ask for. */
  readonly signature: SignatureKind | undefined;
}

export interface PackedFleet {
  readonly clusters: readonly PackedCluster[];
  /** The clusters that are delivered from a registry, and are not selected. */
  readonly leftOut: readonly string[];
  readonly checkout: Checkout | undefined;
  readonly now: Date;
  readonly problems: readonly Problem[];
}

/** Makes sure that `dist/` is up to date, and packs it. */
export async function packFleet(project: Project, options: PushOptions): Promise<PackedFleet> {
  const now = clockOf(options);
  const fleet = resolveProject(project, { now });
  const problems = checkFreshness(project, { ...options, now });
  const targets = selectTargets(fleet, options, problems);
  const dist = new OutputFolder(distOf(project), project.root);
  const checkout = readCheckout(project);
  const run = new RenderRun(fleet);
  const clusters: PackedCluster[] = [];
  for (const target of targets) {
    const { name } = target.cluster;
    const files = readClusterContent(dist, name);
    const layer = await packLayer(files);
    const isUncommitted = checkout?.uncommitted.some((file) => file.startsWith(`dist/${name}/`));
    const origin = { ...checkout, isUncommitted };
    const manifest = writeManifest(name, contentDigestOf(files), layer, origin);
    clusters.push({
      ...target,
      installed: run.installedOn(name),
      layer,
      manifest,
      artifact: readManifest(manifest) as Artifact,
      signature: signatureAskedBy(files),
    });
    options.onProgress?.({ task: 'Packing', done: clusters.length, total: targets.length });
  }
  failOnErrors(problems);
  const selected = new Set(targets.map(({ cluster }) => cluster));
  const others = fleet.clusters.filter((cluster) => cluster.delivery?.source.type === 'oci' && !selected.has(cluster));
  return { clusters, leftOut: others.map(({ name }) => name), checkout, now, problems };
}

function checkFreshness(project: Project, options: PushOptions): Problem[] {
  const { upToDate, expired, problems, shared, ...instances } = checkProject(project, options);
  if (!upToDate) {
    const ids = [instances, shared].flatMap(({ added, changed, removed }) => [...added, ...changed, ...removed]);
    fail(`dist/ is out of date, so nothing was pushed: ${listSome(ids)}`, {
      hint: 'Run "cdk8s-fleet synth", and commit the result.',
    });
  }
  if (expired.length === 0) return [...problems];
  // Only a warning, because an artifact must not depend on when its commit is pushed.
  const message = `dist/ still holds ${count(expired.length, 'expired instance')}: ${listSome(expired)}`;
  return [...problems, warning(message, { hint: 'Run "cdk8s-fleet expire", commit, and push again.' })];
}

function selectTargets(fleet: ResolvedFleet, options: PushOptions, problems: Problem[]): Target[] {
  const targets: Target[] = [];
  const followers = new Map<string, string>();
  for (const cluster of selectClusters(fleet, options)) {
    const address = cluster.delivery?.source;
    if (address?.type === 'oci') {
      const tag = followedTagOf(address);
      const hint = 'Give one of them another repository or tag.';
      if (followers.has(tag)) problems.push(error(`${followers.get(tag)} and ${cluster.name} follow ${tag}`, { hint }));
      followers.set(tag, cluster.name);
      targets.push({ cluster, address });
    } else if (options.clusters?.includes(cluster.name)) {
      problems.push(warning(`the cluster "${cluster.name}" is not delivered from a registry, and was left out`));
    }
  }
  if (targets.length > 0) return targets;
  return fail('no selected cluster is delivered from a registry', {
    hint: 'Set delivery.source to { oci: { repository } }. A git source needs only "git push".',
  });
}
