import { isDeepStrictEqual } from 'node:util';
import type { AnyTemplate } from '../../config/template';
import { claim, sharedNumbers, startThread, type Thread } from '../../core/threads';
import { addReads } from '../../exec/read-log';
import { withLazyObjects } from '../../output/compare';
import type { LoadedCode, Project } from '../../project/project';
import type { ResolvedCluster, ResolvedFleet } from '../../resolve/model';
import type { BuiltCluster, ClusterBuilder } from '../cluster-builder';
import { type Delivery, entriesDigest, type RenderWork, toSent } from './messages';

/** With one, a counter could have the same number on both sides by chance. */
const PROOFS_PER_TEMPLATE = 2;

/**
 * Shares a build's clusters with other threads, which load the project for themselves and work from the end of the
 * list. This thread works from its start, exactly as it would alone, and never waits: whatever another thread has not
 * delivered when its turn comes is rendered here.
 */
export class RenderThreads {
  private readonly threads: readonly Thread<Delivery>[];
  private readonly places: ReadonlyMap<string, number>;
  private readonly claims: Int32Array;
  private readonly delivered = new Map<string, Delivery>();
  /** On how many clusters each version of a template gave the same here as on another thread. */
  private readonly proofs = new Map<AnyTemplate, number>();
  private areTrusted = true;

  constructor(
    count: number,
    private readonly code: LoadedCode,
    { overlay, stagedReleases, kubernetesVersion, leftAlone }: Project,
    fleet: ResolvedFleet,
    ordered: readonly ResolvedCluster[],
    private readonly builder: ClusterBuilder,
  ) {
    // A hub needs what its members render.
    const hubs = new Set(fleet.clusters.map(({ name, delivery }) => delivery?.host !== name && delivery?.host));
    const clusters = ordered.map(({ name }) => name).filter((name) => !hubs.has(name));
    this.places = new Map(clusters.map((name, index) => [name, index]));
    this.claims = sharedNumbers(clusters.length);
    const conditions = { overlay, stagedReleases, kubernetesVersion, leftAlone, now: fleet.now };
    const work: RenderWork = { folder: code.folder, conditions, clusters, claims: this.claims };
    this.threads = Array.from({ length: count }, () => startThread(require.resolve('./render-thread'), work));
  }

  /** Call it for each cluster in order. */
  build(cluster: ResolvedCluster): BuiltCluster {
    const sent = this.take(cluster);
    if (sent === undefined) return this.builder.build(cluster);
    const templates = [...new Set(cluster.instances.map(({ template }) => template))];
    if (templates.every((template) => (this.proofs.get(template) ?? 0) >= PROOFS_PER_TEMPLATE)) {
      addReads(this.code.reads, sent.reads);
      this.builder.adopt(cluster.name, sent.summary);
      const files = sent.files.map((file) => withLazyObjects(file, `dist/${cluster.name}/${file.path}`));
      return { summary: sent.summary, files };
    }

    // A template that keeps state between its instances, such as a counter, gives other objects in another order.
    const built = this.builder.build(cluster);
    const own = toSent(cluster, built);
    if (!isDeepStrictEqual([own.files, own.summary.problems], [sent.files, sent.summary.problems])) this.stop();
    for (const template of templates) this.proofs.set(template, (this.proofs.get(template) ?? 0) + 1);
    return built;
  }

  stop(): void {
    this.areTrusted = false;
    for (const thread of this.threads) thread.stop();
  }

  private take(cluster: ResolvedCluster): Delivery | undefined {
    const place = this.places.get(cluster.name);
    if (!this.areTrusted || place === undefined || claim(this.claims, place)) return undefined;
    for (const sent of this.threads.flatMap((thread) => thread.receive())) this.delivered.set(sent.name, sent);
    const sent = this.delivered.get(cluster.name);
    this.delivered.delete(cluster.name);
    // The project's code may get its lists from elsewhere, and so have given that thread others.
    if (sent === undefined || sent.entries === entriesDigest(cluster)) return sent;
    this.stop();
    return undefined;
  }
}
