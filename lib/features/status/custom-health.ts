import type { Health, HealthCheck } from '../../config/health';
import { isMap, valueAt } from '../../core/data';
import { messageOf } from '../../core/errors';
import { quote } from '../../core/text';
import { dropIfPromise } from '../../core/thrown';
import { type Condition, conditionsOf, latest } from '../../kubernetes/conditions';
import type { KubeObject } from '../../kubernetes/objects';
import type { ObjectHealth } from './object-health';

/** Each of these that an object has must be true. */
export const GOOD = /^(?:Ready|Available|Healthy|Synced|Reconciled|Succeeded|Accepted|Programmed|ResolvedRefs)$/i;
const BAD = /^(?:Stalled|Degraded|Failed|NotReady)$/;
/** A Deployment keeps `Progressing` true when it is done, and operators copy that. So these only soften a false one. */
const BUSY = /^(?:Reconciling|Progressing|Issuing)$/;
const BAD_PHASE = /^(?:Failed|Error|Degraded)$/i;
const BUSY_PHASE = /^(?:Pending|Progressing|Provisioning|Creating|Updating)$/i;
const STATES: readonly unknown[] = ['healthy', 'progressing', 'unhealthy'];

/** What a custom resource's status says by the usual conventions, if it follows any. */
export function conventionalHealth(live: KubeObject): ObjectHealth | undefined {
  const conditions = allConditionsOf(live);
  const telling = conditions.filter(({ type }) => GOOD.test(type) || BAD.test(type));
  const good = telling.filter(({ type }) => GOOD.test(type));
  // A condition that is not raised may be left as it was for many generations.
  const generations = [valueAt(live, ['status', 'observedGeneration']), ...good.map((it) => it.observedGeneration)];
  if (generations.some((seen) => Number(seen ?? Number.NaN) < Number(live.metadata.generation))) {
    return { state: 'progressing', reason: 'its controller has not seen its present spec yet' };
  }
  const raised = conditions.filter(({ status }) => status === 'True');
  const bad = raised.find(({ type }) => BAD.test(type));
  if (bad) return { state: 'unhealthy', reason: describe(bad) };
  const unmet = good.find(({ status }) => status === 'False') ?? good.find(({ status }) => status !== 'True');
  if (unmet) {
    const isBroken = unmet.status === 'False' && !raised.some(({ type }) => BUSY.test(type));
    return { state: isBroken ? 'unhealthy' : 'progressing', reason: describe(unmet) };
  }
  const reconciling = raised.find(({ type }) => type === 'Reconciling');
  if (reconciling) return { state: 'progressing', reason: describe(reconciling) };

  const phase = String(valueAt(live, ['status', 'phase']));
  if (BAD_PHASE.test(phase)) return { state: 'unhealthy', reason: `its phase is ${phase}` };
  if (BUSY_PHASE.test(phase)) return { state: 'progressing', reason: `its phase is ${phase}` };
  return good.length > 0 ? { state: 'healthy', since: steadySince(live) } : undefined;
}

/** What a template's function says. One that fails must not pass for healthy, or stop the other instances' status. */
export function checkedHealth(live: KubeObject, check: HealthCheck): ObjectHealth | undefined {
  const broken = (what: string): ObjectHealth => ({
    state: 'unknown',
    reason: `the template's health function ${what}`,
  });
  let result: Health | undefined;
  try {
    result = check(structuredClone(live));
  } catch (thrown) {
    return broken(`threw: ${messageOf(thrown)}`);
  }
  if (result === undefined) return undefined;
  if (dropIfPromise(result)) return broken('gave a promise. Remove "async" from it');
  if (!isMap(result) || !STATES.includes(result.state)) {
    return broken(`gave ${quote(result)}. Give { state }, with one of ${STATES.join(', ')}`);
  }
  const { state, reason = `the template's health function says that it is ${state}`, since } = result as Health;
  return state === 'healthy' ? { state, since: latest([since]) ?? steadySince(live) } : { state, reason };
}

export function reportsReadiness(live: KubeObject): boolean {
  return allConditionsOf(live).some(({ type }) => GOOD.test(type));
}

export function hasStatus({ status }: KubeObject): boolean {
  return isMap(status) && Object.keys(status).length > 0;
}

/** The Gateway API's routes and policies have a list for each thing that they are attached to. */
function allConditionsOf(live: KubeObject): Condition[] {
  const attachments = ['parents', 'ancestors'].flatMap((key) => valueAt(live, ['status', key]) ?? []);
  return [live, ...attachments.map((status) => ({ ...live, status }))].flatMap(conditionsOf);
}

function steadySince(live: KubeObject): number | undefined {
  const conditions = allConditionsOf(live).filter(({ type }) => GOOD.test(type) || BAD.test(type));
  const writes = (live.metadata.managedFields ?? []) as { time?: string }[];
  return latest(conditions.map((it) => it.lastTransitionTime)) ?? latest(writes.map(({ time }) => time));
}

function describe({ type, status, reason, message }: Condition): string {
  return `${type} is ${status}${reason ? ` (${reason})` : ''}${message ? `: ${message}` : ''}`;
}
