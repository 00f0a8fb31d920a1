import { isDeepStrictEqual } from 'node:util';
import type { ApiClient, ApiResponse } from '../api-client';
import { waitFor } from '../servers';
import { healthOf } from './health';
import { type IgnoreRule, ignoredPaths, keepLiveValues, without } from './ignore';
import { groupOf, isMarked, type Live, nameOf, OWNER_LABELS, read } from './objects';

export interface ApplyOptions {
  readonly force?: boolean;
  readonly ignore?: readonly IgnoreRule[];
}

const MANAGER = 'kustomize-controller';
const DEFINITIONS = ['CustomResourceDefinition', 'Namespace', 'ClusterRole'];
const FIRST = [
  ...DEFINITIONS,
  ...['ClusterRoleBinding', 'ResourceQuota', 'ServiceAccount', 'Role', 'RoleBinding', 'ConfigMap', 'Secret'],
  ...['Service', 'LimitRange', 'Deployment', 'StatefulSet', 'CronJob', 'PodDisruptionBudget'],
];
const LAST = ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'];

const stageOf = ({ kind }: Live): number => (DEFINITIONS.includes(kind) ? 0 : kind.endsWith('Class') ? 1 : 2);
const isLeftAlone = (object?: Live): boolean =>
  isMarked(object, 'reconcile', 'disabled') || isMarked(object, 'ssa', 'ignore');

function inApplyOrder(objects: readonly Live[]): Live[] {
  const rank = ({ kind }: Live): number =>
    FIRST.includes(kind) ? FIRST.indexOf(kind) - FIRST.length : LAST.indexOf(kind) + 1;
  const key = (object: Live): string => `${groupOf(object)} ${nameOf(object)}`;
  return [...objects].sort((a, b) => rank(a) - rank(b) || key(a).localeCompare(key(b)));
}

/** A whole stage passes its dry run before any of it is applied. Gives the objects that were not skipped. */
export async function applyInStages(api: ApiClient, objects: readonly Live[], options: ApplyOptions): Promise<Live[]> {
  const managed: Live[] = [];
  for (const stage of [0, 1, 2]) {
    const members = inApplyOrder(objects.filter((object) => stageOf(object) === stage));
    const changed: Live[] = [];
    for (const object of members) {
      if (isLeftAlone(object)) continue;
      const live = await read(api, object);
      if (isLeftAlone(live) || (live && isMarked(object, 'ssa', 'ifnotpresent'))) continue;
      managed.push(object);
      const payload = await dryRun(api, object, live, options);
      if (payload) changed.push(payload);
    }
    for (const object of changed) succeeded(await send(api, object), `${nameOf(object)} apply failed`);
    for (const object of stage < 2 ? changed : []) {
      await waitFor(nameOf(object), async () => healthOf(await read(api, object)) === 'Current', 60_000);
    }
  }
  return managed;
}

/** Gives what to apply, or nothing if the object is as it should be. */
async function dryRun(api: ApiClient, object: Live, live: Live, options: ApplyOptions): Promise<Live | undefined> {
  const paths = ignoredPaths(object, options.ignore);
  const payload = live ? keepLiveValues(object, live, paths) : object;
  const response = await send(api, payload, '&dryRun=All');
  // Flux takes every Invalid or Conflict for a field that cannot change.
  const isForced = options.force || [object, live].some((it) => isMarked(it, 'force', 'enabled'));
  if (live && isForced && [409, 422].includes(response.status)) {
    await remove(api, object);
    await waitFor(`${nameOf(object)} to go`, async () => (await read(api, object)) === undefined, 60_000);
    return dryRun(api, object, undefined, options);
  }
  succeeded(response, `${nameOf(object)} dry-run failed (${response.body.reason})`);
  if (live === undefined) return payload;
  const tookOver = !isMarked(object, 'ssa', 'merge') && (await takeOverFromKubectl(api, live));
  const [before, after] = [live, response.body].map(({ metadata: { labels, annotations }, status, ...rest }) =>
    without({ ...rest, metadata: { labels, annotations } }, paths),
  );
  return tookOver || !isDeepStrictEqual(before, after) ? payload : undefined;
}

/** Makes kubectl's fields Flux's own, so that the next apply removes them. */
async function takeOverFromKubectl(api: ApiClient, live: Live): Promise<boolean> {
  const entries: Live[] = live.metadata.managedFields ?? [];
  const ofKubectl = entries.filter((it) => it.manager.startsWith('kubectl') && !it.subresource);
  if (ofKubectl.length === 0) return false;
  const taken = [...ofKubectl, ...entries.filter((it) => it.manager === MANAGER && it.operation === 'Apply')];
  const union = (a: Live, b: Live): Live =>
    Object.fromEntries(Object.keys({ ...a, ...b }).map((key) => [key, union(a?.[key], b?.[key])]));
  const own = {
    ...taken[0],
    manager: MANAGER,
    operation: 'Apply',
    fieldsV1: taken.map((it) => it.fieldsV1).reduce(union),
  };
  const patch = { metadata: { managedFields: [...entries.filter((it) => !taken.includes(it)), own] } };
  succeeded(await api.request('PATCH', await api.pathOf(live), patch, 'application/merge-patch+json'), nameOf(live));
  return true;
}

/** Deletes those that still carry the labels of this Kustomization, and no mark that protects them. */
export async function prune(api: ApiClient, stale: readonly Live[], owner: Live): Promise<void> {
  for (const object of inApplyOrder(stale).reverse()) {
    const live = await read(api, object).catch((error) => {
      // Its CRD may have gone.
      if (!String(error).includes('does not serve')) throw error;
    });
    const isOurs = OWNER_LABELS.every(([label, key]) => live?.metadata.labels?.[label] === owner.metadata[key]);
    if (isOurs && !isLeftAlone(live) && !isMarked(live, 'prune', 'disabled')) await remove(api, object);
  }
}

async function remove(api: ApiClient, object: Live): Promise<void> {
  const response = await api.request('DELETE', await api.pathOf(object), { propagationPolicy: 'Background' });
  if (response.status !== 404) succeeded(response, `${nameOf(object)} delete failed`);
}

async function send(api: ApiClient, object: Live, query = ''): Promise<ApiResponse> {
  const url = `${await api.pathOf(object)}?fieldManager=${MANAGER}&force=true${query}`;
  return api.request('PATCH', url, object, 'application/apply-patch+yaml');
}

function succeeded({ status, body }: ApiResponse, what: string): void {
  if (status >= 300) throw new Error(`${what}: ${body.message ?? body}`);
}
