import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ApiClient, createApiClient } from '../api-client';
import type { TestCluster } from '../cluster';
import { installCrds } from '../crds';
import { makeTempFolder, removeFolder } from '../tools';
import { applyInStages, prune } from './apply';
import { healthOf } from './health';
import { conditionOf, inventoryEntry, inventoryObject, type Live, nameOf, read } from './objects';
import { type Artifact, build, fetchSource } from './sources';

export interface FluxOptions {
  /** Stands for every `interval` and `retryInterval`. @default 2 */
  readonly pollSeconds?: number;
  /** Stands for every `timeout`. @default 5 */
  readonly timeoutSeconds?: number;
}

export interface TestFlux {
  /** Every Kustomization, as the API server has it. */
  kustomizations(): Promise<Live[]>;
  stop(): Promise<void>;
}

const SOURCES = ['gitrepositories', 'ocirepositories'].map((plural) => `/apis/source.toolkit.fluxcd.io/v1/${plural}`);
const KUSTOMIZATIONS = '/apis/kustomize.toolkit.fluxcd.io/v1/kustomizations';
const UNSUPPORTED = ['healthCheckExprs', 'kubeConfig', 'postBuild'];

/**
 * A test double for Flux, whose controllers no package offers. It builds with Flux's own CLI, and then dry-runs, applies,
 * prunes and waits on the real API server in the order that kustomize-controller does. It decrypts and verifies nothing,
 * and treats every deleted Kustomization as `deletionPolicy: Orphan`.
 */
export async function startFlux(cluster: TestCluster, options: FluxOptions = {}): Promise<TestFlux> {
  const { pollSeconds = 2, timeoutSeconds = 5 } = options;
  await installCrds(cluster, ['flux']);
  await cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'flux-system' } });
  const folder = makeTempFolder('flux');
  const artifacts = new Map<string, Artifact>();
  const builds = new Map<string, Live[]>();
  const running = new Map<string, Promise<unknown>>();
  const lastRuns = new Map<string, { readonly input: string; readonly endedAt: number }>();
  let stopped = false;

  const list = async (url: string): Promise<Live[]> => (await cluster.request('GET', url)).body.items;
  const artifactOf = ({ metadata, spec }: Live): Artifact | undefined =>
    artifacts.get(
      nameOf({ kind: spec.sourceRef.kind, metadata: { namespace: metadata.namespace, ...spec.sourceRef } }),
    );

  async function report(object: Live, ready: string, reason: string, message: string, fields = {}): Promise<void> {
    const observedGeneration = object.metadata.generation;
    const before = conditionOf(object, 'Ready');
    const lastTransitionTime = before?.status === ready ? before.lastTransitionTime : new Date().toISOString();
    const conditions = [{ type: 'Ready', status: ready, reason, message, observedGeneration, lastTransitionTime }];
    const status = { ...fields, conditions, ...(ready === 'True' && { observedGeneration }) };
    object.status = { ...object.status, ...status };
    await cluster.request(
      'PATCH',
      `${await cluster.pathOf(object)}/status`,
      { status },
      'application/merge-patch+json',
    );
  }

  async function reconcileSource(source: Live): Promise<void> {
    try {
      const artifact = await fetchSource(source, folder, artifacts.get(nameOf(source)));
      artifacts.set(nameOf(source), artifact);
      await report(source, 'True', 'Succeeded', `stored artifact for revision '${artifact.revision}'`);
    } catch (error) {
      await report(source, 'False', 'FetchFailed', (error as Error).message);
    }
  }

  async function checkDependencies(unit: Live, revision: string): Promise<void> {
    for (const { name, namespace = unit.metadata.namespace, readyExpr } of unit.spec.dependsOn ?? []) {
      if (readyExpr) throw new Error('the Flux double cannot read readyExpr');
      const other = await read(cluster, { ...unit, metadata: { name, namespace } });
      const fail = (why: string): Error => new Error(`dependency '${namespace}/${name}' ${why}`);
      if (other === undefined) throw fail('not found');
      const isCurrent = other.status?.observedGeneration === other.metadata.generation;
      if (!isCurrent || conditionOf(other, 'Ready')?.status !== 'True') throw fail('is not ready');
      const hasSameSource = ['kind', 'name'].every((key) => other.spec.sourceRef[key] === unit.spec.sourceRef[key]);
      if (hasSameSource && other.status.lastAppliedRevision !== revision) throw fail('revision is not up to date');
    }
  }

  async function checkHealth(api: ApiClient, objects: readonly Live[]): Promise<void> {
    for (const deadline = Date.now() + timeoutSeconds * 1000; ; await sleep(250)) {
      const states = await Promise.all(objects.map(async (it) => healthOf(await read(api, it).catch(() => undefined))));
      const ailing = objects.flatMap((it, at) =>
        states[at] === 'Current' ? [] : `${nameOf(it)} status: '${states[at]}'`,
      );
      if (ailing.length === 0) return;
      if (stopped || states.includes('Failed') || Date.now() > deadline) {
        throw new Error(`health check failed: timeout waiting for: [${ailing.join(', ')}]`);
      }
    }
  }

  async function reconcile(unit: Live, input: string, artifact: Artifact | undefined): Promise<void> {
    const { spec, metadata } = unit;
    const account = spec.serviceAccountName && `system:serviceaccount:${metadata.namespace}:${spec.serviceAccountName}`;
    // A new client each time, since it remembers which kinds are served.
    const api = createApiClient(cluster.url, cluster.token, cluster.ca, account ? { 'impersonate-user': account } : {});
    let reason = 'ArtifactFailed';
    try {
      if (artifact === undefined) throw new Error('Source artifact not found');
      const { revision } = artifact;
      reason = 'DependencyNotReady';
      await checkDependencies(unit, revision);
      reason = 'ArtifactFailed';
      if (!fs.existsSync(path.join(artifact.folder, spec.path ?? '.'))) throw new Error('kustomization path not found');
      reason = 'BuildFailed';
      for (const key of UNSUPPORTED) if (key in spec) throw new Error(`the Flux double cannot read ${key}`);
      if (!builds.has(input)) {
        await report(unit, 'Unknown', 'Progressing', 'Reconciliation in progress', { lastAttemptedRevision: revision });
        builds.set(input, await build(unit, artifact.folder, folder));
      }
      const objects = builds.get(input) as Live[];
      reason = 'ReconciliationFailed';
      const managed = await applyInStages(api, objects, spec);
      const entries = objects.map(inventoryEntry);
      const stale = (unit.status.inventory?.entries ?? []).filter(
        ({ id }: Live) => !entries.some((it) => it.id === id),
      );
      reason = 'PruneFailed';
      if (spec.prune) await prune(api, stale.map(inventoryObject), unit);
      unit.status.inventory = { entries };
      reason = 'HealthCheckFailed';
      const listed = (spec.healthChecks ?? []).map(({ apiVersion, kind, ...metadata }: Live) => ({
        apiVersion,
        kind,
        metadata,
      }));
      await checkHealth(api, spec.wait ? managed.filter((it) => nameOf(it) !== nameOf(unit)) : listed);
      const fields = { inventory: { entries }, lastAppliedRevision: revision, lastAttemptedRevision: revision };
      await report(unit, 'True', 'ReconciliationSucceeded', `Applied revision: ${revision}`, fields);
    } catch (error) {
      await report(unit, 'False', reason, (error as Error).message, { inventory: unit.status?.inventory });
    } finally {
      api.close();
    }
  }

  /** Starts a run if the object's input has changed, or if its interval has passed. */
  function schedule(object: Live, revision: string | undefined, run: (object: Live, input: string) => Promise<void>) {
    const { uid, generation } = object.metadata;
    const input = `${uid} ${generation} ${revision}`;
    const last = lastRuns.get(uid);
    const pause = conditionOf(object, 'Ready')?.reason === 'DependencyNotReady' ? 400 : pollSeconds * 1000;
    if (object.spec.suspend || running.has(uid) || (last?.input === input && Date.now() < last.endedAt + pause)) return;
    const done = (): void => {
      lastRuns.set(uid, { input, endedAt: Date.now() });
      running.delete(uid);
    };
    // The list may be older than the status that the last run wrote.
    const started = read(cluster, object).then((live) =>
      live?.metadata.generation === generation ? run(live, input) : undefined,
    );
    running.set(uid, started.then(done, done));
  }

  const loop = (async () => {
    for (; !stopped; await sleep(200)) {
      try {
        for (const url of SOURCES) for (const source of await list(url)) schedule(source, undefined, reconcileSource);
        for (const unit of await list(KUSTOMIZATIONS)) {
          const artifact = artifactOf(unit);
          schedule(unit, artifact?.revision, (live, input) => reconcile(live, input, artifact));
        }
      } catch {
        // Tests stop clusters on purpose.
      }
    }
  })();

  return {
    kustomizations: () => list(KUSTOMIZATIONS),
    async stop() {
      stopped = true;
      await loop;
      await Promise.all(running.values());
      removeFolder(folder);
    },
  };
}
