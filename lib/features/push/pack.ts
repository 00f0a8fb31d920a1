import { fail, failOnErrors } from '../../core/errors';
import { error, type Problem, warning } from '../../core/problem';
import { count, listSome } from '../../core/text';
import type { ArtifactAddress } from '../../delivery/settings';
import * as git from '../../exec/git';
import { readCommit } from '../../exec/git-log';
import { checkProject } from '../../fleet/check';
import { followedTagOf } from '../../oci/address';
import {
  type Artifact,
  contentDigestOf,
  type Origin,
  packLayer,
  readManifest,
  writeManifest,
} from '../../oci/artifact';
import { OutputFolder } from '../../output/output-folder';
import { clockOf } from '../../project/options';
import { distOf, type Project } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import { selectClusters } from '../../project/select';
import type { ResolvedCluster, ResolvedFleet } from '../../resolve/model';
import { inspectHandWritten, isLeftover, readClusterContent } from './content';
import type { PushOptions } from './push';

interface Target {
  readonly cluster: ResolvedCluster;
  readonly address: ArtifactAddress;
}

/** Its files are kept only in compressed form, so that a whole fleet fits in memory. */
export interface PackedCluster extends Target {
  readonly layer: Buffer;
  readonly manifest: Buffer;
  readonly artifact: Artifact;
}

/** The commit that a push publishes, and what git knows of `dist/`. */
export interface Checkout extends Origin {
  readonly folder: git.GitFolder;
  readonly commit: string;
  /** The clusters whose files differ from the commit's. */
  readonly changed: ReadonlySet<string>;
  readonly ignored: readonly string[];
}

export interface PackedFleet {
  readonly clusters: readonly PackedCluster[];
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
  const checkout = readCheckout(dist.folder);
  const clusters: PackedCluster[] = [];
  for (const target of targets) {
    const { name } = target.cluster;
    const describe = (file: string): string => dist.describe(name, file);
    const content = readClusterContent(dist, name);
    problems.push(...inspectHandWritten(content, describe));
    for (const file of content.handWritten.filter((file) => checkout && isIgnored(checkout, name, file))) {
      const hint = 'Commit it, or move it out of dist/.';
      problems.push(error('git ignores this file, yet it would be published', { file: describe(file), hint }));
    }
    const layer = await packLayer(content.files);
    const origin = { ...checkout, isUncommitted: checkout?.changed.has(name) };
    const manifest = writeManifest(name, contentDigestOf(content.files), layer, origin);
    clusters.push({ ...target, layer, manifest, artifact: readManifest(manifest) as Artifact });
    options.onProgress?.({ task: 'Packing', done: clusters.length, total: targets.length });
  }
  failOnErrors(problems);
  const uncommitted = targets.map(({ cluster }) => cluster.name).filter((name) => checkout?.changed.has(name));
  if (uncommitted.length > 0) {
    const hint = 'Commit them, or the next push from another clone takes them back.';
    problems.push(warning(`dist/ has uncommitted changes for ${listSome(uncommitted)}`, { hint }));
  }
  return { clusters, checkout, now, problems };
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

/** Gives nothing outside git, or before the first commit. */
function readCheckout(dist: string): Checkout | undefined {
  const folder = git.findGitFolder(dist);
  const commit = folder && git.resolveCommit(folder, 'HEAD');
  if (folder === undefined || commit === undefined) return undefined;
  const origin = { commit, committedAt: readCommit(folder, commit).time, remote: git.originUrl(folder) };
  const paths = git.uncommittedPaths(folder);
  const changed = new Set<string>();
  for (const [cluster = '', ...rest] of paths.changed.map((file) => file.split('/'))) {
    if (!isLeftover(rest.join('/'))) changed.add(cluster);
  }
  return { ...origin, folder, changed, ignored: paths.ignored };
}

/** Whether git ignores this file in particular. It does not count if the cluster's whole folder is ignored. */
function isIgnored({ ignored }: Checkout, cluster: string, file: string): boolean {
  const path = `${cluster}/${file}`;
  return ignored.some((entry) =>
    entry.endsWith('/') ? entry.length > cluster.length + 1 && path.startsWith(entry) : entry === path,
  );
}
