import { compareText, groupBy, isMap } from '../../core/data';
import { isCrd, type KubeObject } from '../../kubernetes/objects';
import { containersOf, podOf } from '../../kubernetes/pod-template';
import { runsToEnd } from './hook-jobs';

export interface Hook {
  readonly object: KubeObject;
  /** Such as `pre-install`. */
  readonly events: readonly string[];
  readonly weight: number;
}

const SETTINGS = /^(?:ConfigMap|Secret|PriorityClass)$/;
const ACCESS = /^(?:ServiceAccount|(?:Cluster)?Role(?:Binding)?)$/;

/**
 * The step in which each object is applied, where an engine finishes one step before it starts the next. The chart's
 * ordinary objects are step 0. One order has to serve both an empty cluster and an upgrade.
 */
export function stepsOf(hooks: readonly Hook[], ordinary: readonly KubeObject[]): Map<KubeObject, number> {
  const all = [...ordinary, ...hooks.map(({ object }) => object)];
  const isPre = ({ events }: Hook): boolean => events.some((event) => event.startsWith('pre-'));
  const before = inTurns(hooks.filter((hook) => isPre(hook) && !needsRelease(hook, ordinary, all)));
  const after = inTurns(hooks.filter((hook) => !isPre(hook)));
  // With nothing to wait for, a step of its own would only slow a sync down.
  if (!before.at(-1)?.some(podOf)) before.pop();

  const steps = new Map<KubeObject, number>();
  for (const [index, turn] of before.entries()) for (const object of turn) steps.set(object, index - before.length);
  for (const [index, turn] of after.entries()) for (const object of turn) steps.set(object, index + 1);
  const stepOf = (object: KubeObject): number => steps.get(object) ?? 0;

  for (const user of all.filter(podOf)) {
    for (const needed of needsOf(user, all)) steps.set(needed, Math.min(stepOf(needed), stepOf(user)));
  }
  // A claim may stay pending until a pod uses it, and so must not be waited for any earlier.
  for (const claim of all.filter(({ kind }) => kind === 'PersistentVolumeClaim')) {
    const users = all.filter((object) => claimsOf(object).includes(claim.metadata.name));
    steps.set(claim, users.length === 0 ? Math.max(stepOf(claim), 0) : Math.min(...users.map(stepOf)));
  }
  // Helm installs `crds/` before any hook.
  for (const crd of ordinary.filter(isCrd)) steps.set(crd, -before.length);
  return steps;
}

/** Helm goes by weight and then by name, and waits for each Job. Other hooks join the first Job that is not lighter. */
function inTurns(hooks: readonly Hook[]): KubeObject[][] {
  const sorted = [...hooks].sort(
    (a, b) =>
      a.weight - b.weight ||
      Number(runsToEnd(a.object)) - Number(runsToEnd(b.object)) ||
      compareText(a.object.metadata.name, b.object.metadata.name),
  );
  let turn = 0;
  const objects = sorted.map(({ object }) => object);
  return groupBy(objects, (object) => String(runsToEnd(object) ? turn++ : turn));
}

/** A hook that is not for `pre-install` may count on the release being there, and would then block a first sync. */
function needsRelease({ object, events }: Hook, ordinary: readonly KubeObject[], all: readonly KubeObject[]): boolean {
  if (events.includes('pre-install') || podOf(object) === undefined) return false;
  if (events.includes('post-install')) return true;
  const texts = textsIn([
    containersOf(object).map((container) => [container?.command, container?.args, valuesOf(container?.env)]),
    needsOf(object, all).map(({ kind, data, stringData }) => [kind === 'Secret' ? decoded(data) : data, stringData]),
  ]);
  const words = new Set([...texts.flatMap((text) => text.split(/[^\w-]+/)), ...claimsOf(object)]);
  return ordinary.some(({ kind, metadata }) => !SETTINGS.test(kind) && !ACCESS.test(kind) && words.has(metadata.name));
}

/** What a workload's pods cannot start without. */
function needsOf(workload: KubeObject, all: readonly KubeObject[]): KubeObject[] {
  const { serviceAccountName, serviceAccount, ...spec } = podOf(workload)?.spec ?? {};
  const names = new Set(textsIn(spec));
  const settings = all.filter(({ kind, metadata }) => SETTINGS.test(kind) && names.has(metadata.name));
  const account = serviceAccountName ?? serviceAccount;
  const ofKind = (pattern: RegExp): KubeObject[] => all.filter(({ kind }) => ACCESS.test(kind) && pattern.test(kind));
  const accounts = ofKind(/Account$/).filter(({ metadata }) => metadata.name === account);
  const bindings = ofKind(/Binding$/).filter(({ subjects }) => textsIn(subjects).includes(account ?? 'default'));
  const roleNames = textsIn(bindings.map(({ roleRef }) => roleRef));
  const roles = ofKind(/Role$/).filter(({ metadata }) => roleNames.includes(metadata.name));
  return [...settings, ...accounts, ...bindings, ...roles];
}

function claimsOf(object: KubeObject): string[] {
  return textsIn([podOf(object)?.spec.volumes].flat().map((volume) => volume?.persistentVolumeClaim?.claimName));
}

function valuesOf(env: unknown): unknown[] {
  return [env].flat().map((variable) => isMap(variable) && variable.value);
}

function decoded(data: unknown): string[] {
  return textsIn(data).map((text) => Buffer.from(text, 'base64').toString());
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return isMap(value) || Array.isArray(value) ? Object.values(value).flatMap(textsIn) : [];
}
