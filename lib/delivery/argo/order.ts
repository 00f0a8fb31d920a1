import { type DataMap, valueAt } from '../../core/data';
import type { KubeMetadata, KubeObject } from '../../kubernetes/objects';
import type { Ordering, UnitOrder } from '../ordering';
import { HOOK, optionsIn, SYNC_OPTIONS, WAVE } from './annotations';

/** A unit retries for longer, since its namespaces arrive only with the root's next poll. */
export const RETRIES = { root: 5, unit: 10 };

/** Later than any wave that a template would use. */
const LAST_WAVE = '1000000';
const HELM_HOOK = 'helm.sh/hook';
const WAVES = [WAVE, 'helm.sh/hook-weight'];
/** The annotations with which an object makes a sync take several steps, and the values that do. */
const STEPS: Readonly<Record<string, RegExp>> = {
  [HOOK]: /^(?:PreSync|Sync|PostSync|SyncFail)$/,
  [HELM_HOOK]: /^(?:pre|post)-(?:install|upgrade)$/,
  ...Object.fromEntries(WAVES.map((key) => [key, /^[-+]?0*[1-9]\d*$/])),
  [SYNC_OPTIONS]: /^PruneLast=true$/,
};

export const ordering: Ordering = {
  triesWholeUnitFirst: false,
  arrange,
  markerObjects,
  waitingAnnotation,
  isAwaitedJob,
};

function waitingAnnotation(object: KubeObject): string | undefined {
  if (object.metadata.annotations === undefined) return undefined;
  return Object.entries(STEPS).find(([key, steps]) => optionsIn(object, key).some((value) => steps.test(value)))?.[0];
}

function isAwaitedJob({ kind, metadata }: KubeObject): boolean {
  return kind === 'Job' && Number(metadata.annotations?.[WAVE]) < 0;
}

function arrange(application: KubeObject, { after, hasAwaitedJob, hasCustomResources }: UnitOrder): KubeObject[] {
  const spec = application.spec as DataMap;
  const syncPolicy: DataMap = { ...Object(spec.syncPolicy) };
  const { syncOptions, retry } = syncPolicy;
  // A Job that has failed is in sync. A retry that skipped it would roll out what it was to prepare for.
  if (hasAwaitedJob && Array.isArray(syncOptions)) {
    syncPolicy.syncOptions = syncOptions.filter((option) => option !== 'ApplyOutOfSyncOnly=true');
  }
  // Nothing says how long another unit or an operator takes, and nothing would start a sync once it is ready.
  const isPatched = !Object.values(RETRIES).includes(Number(valueAt(retry, ['limit'])));
  if ((after.length > 0 || hasCustomResources) && !isPatched) syncPolicy.retry = { ...Object(retry), limit: -1 };
  return [{ ...application, spec: { ...spec, syncPolicy } }];
}

/**
 * No Application can depend on another. But Argo CD applies nothing of one that has an object of an unknown kind, and
 * retries. So a needed unit defines a kind in its last wave, once all else is healthy, and each unit that needs it has
 * an object of that kind. An inferred need has its kind already.
 */
function markerObjects({ name, namespace, labels }: KubeMetadata, { after, awaited }: UnitOrder): KubeObject[] {
  const waits = after
    .filter(({ isDeclared }) => isDeclared)
    .map((unit) => ({
      apiVersion: `${groupFor(unit.name)}/v1`,
      kind: 'Dependent',
      metadata: { name, namespace, labels },
    }));
  if (awaited !== 'declared') return waits;
  const group = groupFor(name);
  const ready = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `dependents.${group}`, labels, annotations: { [WAVE]: LAST_WAVE } },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Dependent', plural: 'dependents' },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
    },
  };
  return [...waits, ready];
}

function groupFor(unit: string): string {
  return `${unit}.cdk8s-fleet`;
}
