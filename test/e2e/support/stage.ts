import type { Files } from '../../support/temp-project';
import { startArgo } from './argo';
import { argoFleet } from './argo-fleet';
import { startCluster, type TestCluster } from './cluster';
import { startFlux } from './flux';
import { conditionOf, type Live } from './flux/objects';
import { startGitServer } from './git-server';
import { startKubelet } from './kubelet';
import { waitFor } from './servers';

export const ENGINES = ['argo', 'flux'] as const;
export type EngineName = (typeof ENGINES)[number];

/** A unit waits for another by retrying, and the usual pauses between its retries grow to a minute. */
const QUICK_RETRIES = { spec: { syncPolicy: { retry: { backoff: { duration: '2s', maxDuration: '5s' } } } } };
const SETTINGS: Record<EngineName, object> = {
  argo: { patches: [{ target: { kind: 'Application' }, patch: QUICK_RETRIES }] },
  flux: { fluxVersion: '2.9' },
};

/** An Application or a Kustomization, in words that fit both. */
export interface UnitState {
  readonly name: string;
  /** The commit on which it is at rest: synced and healthy for Argo CD, and ready for Flux. */
  readonly settledOn: string | undefined;
  readonly message: string;
  readonly object: Live;
}

export type Stage = Awaited<ReturnType<typeof startStage>>;
export type StagedFleet = Awaited<ReturnType<Stage['fleet']>>;

/** An empty cluster with a kubelet's stand-in, a git server, and the real Argo CD or the Flux double. */
export async function startStage(engine: EngineName) {
  const stops: (() => Promise<void>)[] = [];
  const stop = async (): Promise<void> => {
    for (const one of stops.splice(0).reverse()) await one();
  };
  const kept = <T extends { stop(): Promise<void> }>(server: T): T => {
    stops.push(server.stop);
    return server;
  };
  try {
    const cluster = kept(await startCluster({ controllerManager: true }));
    const kubelet = kept(startKubelet(cluster));
    const gitServer = kept(await startGitServer());
    const running = engine === 'argo' ? kept(await startArgo(cluster)) : kept(await startFlux(cluster));
    const units = async (): Promise<UnitState[]> =>
      'applications' in running
        ? (await running.applications()).map(applicationState)
        : (await running.kustomizations()).map(kustomizationState);
    return {
      engine,
      cluster,
      kubelet,
      stop,
      /**
       * A project whose fleet and one cluster are both named `id`. `files` has `apps/templates.ts`, whose default export
       * lists the templates. Fleets share the cluster, so each needs namespaces and CRDs of its own.
       */
      fleet: async (id: string, files: Files, delivery: object = {}) =>
        stagedFleet(
          id,
          files,
          { engine, ...SETTINGS[engine], ...delivery },
          { cluster, units, remote: await gitServer.create(id) },
        ),
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

interface Surroundings {
  readonly cluster: TestCluster;
  readonly remote: { readonly url: string; readonly folder: string };
  units(): Promise<UnitState[]>;
}

function stagedFleet(id: string, files: Files, settings: object, { cluster, remote, units: allUnits }: Surroundings) {
  const fleet = argoFleet(id, cluster.env, remote);
  const deliver = (changes: object = {}): void =>
    fleet.configure({ name: id, delivery: { source: { git: { url: remote.url } }, ...settings, ...changes } });
  deliver();
  fleet.write(`${id}/cluster`, { context: cluster.context });
  fleet.project.write(files);
  let isBootstrapped = false;

  const units = async (): Promise<UnitState[]> =>
    (await allUnits()).filter(({ object }) => object.metadata.labels?.['cdk8s-fleet/cluster'] === id);

  /** Waits until `check` passes, and otherwise fails with its last error and what the engine says. */
  async function eventually(check: () => Promise<unknown>, timeoutMs = 100_000): Promise<void> {
    try {
      await waitFor(id, () => check().then(() => true), timeoutMs);
    } catch (error) {
      throw new Error([error, ...(await units()).map(({ name, message }) => `${name}: ${message}`)].join('\n'));
    }
  }

  return {
    project: fleet.project,
    remote,
    cli: fleet.cli,
    commit: (allowDelete?: string) => fleet.commit(allowDelete),
    publish: () => fleet.publish(),
    units,
    eventually,
    /** Replaces the changes to the delivery that the fleet started with. */
    deliver,
    /** Writes a template's instances. */
    place: (template: string, instances: readonly object[]) => fleet.write(`${id}/${template}`, instances),
    /** Synthesizes, commits and pushes. The first time, it also bootstraps. */
    async ship(approved?: string): Promise<void> {
      await fleet.commit(approved);
      await fleet.publish();
      if (!isBootstrapped) await fleet.bootstrap(id, cluster);
      isBootstrapped = true;
    },
    /** Waits until the sync objects are those of dist/, and all are at rest on the last commit. */
    async settled(): Promise<void> {
      const revision = await fleet.published(id);
      const expected = Object.fromEntries(fleet.applications(id).map((name) => [name, revision]));
      await eventually(async () => {
        expect(Object.fromEntries((await units()).map(({ name, settledOn }) => [name, settledOn]))).toEqual(expected);
      });
    },
    /** The live object, if there is one. */
    async get(apiVersion: string, kind: string, name: string, namespace?: string): Promise<Live> {
      const url = await cluster.pathOf({ apiVersion, kind, metadata: { name, namespace } });
      const { status, body } = await cluster.request('GET', url);
      return status === 404 ? undefined : body;
    },
  };
}

function applicationState(object: Live): UnitState {
  const { sync, health, operationState, conditions = [], resources = [] } = object.status ?? {};
  const isAtRest =
    !object.operation && (operationState?.phase ?? 'Succeeded') === 'Succeeded' && conditions.length === 0;
  const outOfSync = resources
    .filter((it: Live) => it.status === 'OutOfSync')
    .map((it: Live) => `${it.kind}/${it.name}`);
  return {
    name: object.metadata.name,
    settledOn: isAtRest && sync?.status === 'Synced' && health?.status === 'Healthy' ? sync.revision : undefined,
    message: JSON.stringify([sync?.status, health?.status, operationState?.message, conditions, outOfSync]),
    object,
  };
}

function kustomizationState(object: Live): UnitState {
  const ready = conditionOf(object, 'Ready');
  const isReady = ready?.status === 'True' && ready.observedGeneration === object.metadata.generation;
  return {
    name: object.metadata.name,
    settledOn: isReady ? object.status.lastAppliedRevision.split(':').at(-1) : undefined,
    message: `${ready?.reason}: ${ready?.message}`,
    object,
  };
}
