import { canonicalJson } from '../../core/canonical-json';
import { copyData, type DataMap } from '../../core/data';
import { sha256Hex } from '../../core/digest';
import { type Problem, warning } from '../../core/problem';
import { isHookAnnotation, stepAnnotations } from '../../delivery/lifecycle';
import { type KubeObject, objectKey, objectName } from '../../kubernetes/objects';
import { HELM_HOOK, HOOK_ANNOTATION, RESOURCE_POLICY } from './annotations';
import { runsToEnd, withSuffix } from './hook-jobs';
import { type Hook, stepsOf } from './hook-order';

export const HOOK_MODES = ['once', 'drop', 'engine'] as const;

/** Hooks for tests, deletions and rollbacks must never run on an ordinary sync, and helm itself skips unknown ones. */
const KEPT_EVENT = /^(?:pre|post)-(?:install|upgrade)$/;

/** Both engines need a name. This one looks like the server's, and differs between releases as that would. */
export function nameGenerated(metadata: DataMap, releaseName: string): void {
  if (metadata.name || typeof metadata.generateName !== 'string') return;
  metadata.name = metadata.generateName.slice(0, 58) + sha256Hex(releaseName).slice(0, 5);
  delete metadata.generateName;
}

/** The objects of a chart that belong on a cluster. It does not change the given ones, which instances share. */
export function withHooks(
  rendered: readonly KubeObject[],
  mode: (typeof HOOK_MODES)[number],
  namespace: string,
): readonly KubeObject[] {
  const ordinary = rendered.filter((object) => !isHook(object));
  if (mode === 'drop' || ordinary.length === rendered.length) return ordinary;
  const hooks = rendered.filter(isHook).flatMap(hookOf);
  const distinct = withoutRepeats(hooks, ordinary, namespace);
  if (mode === 'engine') {
    return [...ordinary, ...distinct.map(({ object, events }) => annotated(object, { [HELM_HOOK]: events.join(',') }))];
  }
  const steps = stepsOf(distinct, ordinary);
  const inStep = (object: KubeObject): KubeObject => {
    const step = steps.get(object);
    // A chart that gives an engine's own order knows better.
    return step ? annotated(object, { ...stepAnnotations(step), ...object.metadata.annotations }) : object;
  };
  return [...ordinary.map(inStep), ...distinct.map(({ object, events }) => asOrdinary(inStep(object), events))];
}

/** False for a hook that no setting keeps, such as a test. */
export function canReachCluster(object: KubeObject): boolean {
  return !isHook(object) || hookOf(object).length > 0;
}

export function isHook({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[HELM_HOOK] !== undefined;
}

/** Nothing for a hook with no install or upgrade event. */
function hookOf(object: KubeObject): Hook[] {
  const { [HELM_HOOK]: all, [`${HELM_HOOK}-weight`]: weight } = object.metadata.annotations ?? {};
  const events = String(all)
    .split(',')
    .map((event) => event.trim().toLowerCase())
    .filter((event) => KEPT_EVENT.test(event));
  return events.length === 0 ? [] : [{ object, events, weight: /^[-+]?\d+$/.test(weight ?? '') ? Number(weight) : 0 }];
}

/** Helm deletes a hook before it makes the next, so hooks may share a name with each other or with another object. */
function withoutRepeats(hooks: readonly Hook[], ordinary: readonly KubeObject[], namespace: string): Hook[] {
  const keyOf = (object: KubeObject): string => objectKey({ ...object, metadata: { namespace, ...object.metadata } });
  const contentOf = ({ metadata: _metadata, ...content }: KubeObject): unknown => canonicalJson(content);
  const lasting = new Set(ordinary.map(keyOf));
  const kept: Hook[] = [];
  const keys: string[] = [];
  for (const hook of hooks) {
    const { object, events } = hook;
    const key = keyOf(object);
    if (lasting.has(key) && !runsToEnd(object)) continue;
    const namesakes = kept.filter((_hook, index) => keys[index] === key);
    const twin = namesakes.find((other) => contentOf(other.object) === contentOf(object));
    if (twin !== undefined) {
      kept[kept.indexOf(twin)] = { ...twin, events: [...new Set([...twin.events, ...events])] };
      continue;
    }
    // Only a Job can take another name, since nothing refers to it. The checks report any other repeat.
    const earlier = namesakes.length + Number(lasting.has(key));
    const name = earlier > 0 && runsToEnd(object) ? withSuffix(object.metadata.name, String(earlier + 1)) : undefined;
    kept.push(name ? { ...hook, object: { ...object, metadata: { ...object.metadata, name } } } : hook);
    keys.push(key);
  }
  return kept;
}

function annotated(object: KubeObject, annotations: Readonly<Record<string, string>>): KubeObject {
  return {
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, ...annotations } },
  };
}

/** Without what would make an engine delete it, and make it again, on every sync. */
function asOrdinary(hook: KubeObject, events: readonly string[]): KubeObject {
  const all = hook.metadata.annotations ?? {};
  const kept = Object.entries(all).filter(([key]) => !key.startsWith(HELM_HOOK) && !isHookAnnotation(key));
  const annotations = { ...Object.fromEntries(kept), [HOOK_ANNOTATION]: events.join(',') };
  // Helm leaves a hook behind when its release goes, and charts count on that for their data.
  const outlasts = isClaim(hook) && !String(all[`${HELM_HOOK}-delete-policy`]).includes('hook-succeeded');
  const object = copyData(hook);
  object.metadata.annotations = outlasts ? { [RESOURCE_POLICY]: 'keep', ...annotations } : annotations;
  return object;
}

function isClaim({ kind }: KubeObject): boolean {
  return kind === 'PersistentVolumeClaim';
}

/** For the hooks that were left to the engine. */
export function hookWarnings(objects: readonly KubeObject[]): Problem[] {
  const message = 'this claim is a hook, so an engine that runs hooks deletes it and its data on every sync';
  const hint = "Leave out hooks: 'engine', unless the data is meant to be thrown away.";
  const claims = objects.filter((object) => isClaim(object) && isHook(object));
  return claims.map((claim) => warning(message, { object: objectName(claim), hint }));
}
