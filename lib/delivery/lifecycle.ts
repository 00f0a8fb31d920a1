import type { StringMap } from '../core/data';
import type { KubeObject } from '../kubernetes/objects';
import type { Engine } from './engine';
import { ENGINES } from './index';

/** What makes every engine that has steps apply an object before step 0, or after it. */
export function stepAnnotations(step: number): StringMap {
  return Object.fromEntries(ENGINES.flatMap(({ stepAnnotation: key }) => (key ? [[key, String(step)]] : [])));
}

/** Whether an annotation is an engine's own mark of a hook, or a setting of such a hook. */
export function isHookAnnotation(key: string): boolean {
  return ENGINES.some(({ hookAnnotation }) => hookAnnotation !== undefined && key.startsWith(hookAnnotation));
}

/** Whether an engine runs an object as a hook of its own, and so does not miss it afterwards. */
export function isHookOf(engine: Engine | undefined, { metadata }: KubeObject): boolean {
  return engine?.hookAnnotation !== undefined && metadata.annotations?.[engine.hookAnnotation] !== undefined;
}

/** Stops every engine from deleting an object. */
export function protectFromPruning(object: KubeObject): void {
  for (const engine of ENGINES) addKeepAnnotations(object, engine);
}

/** Where an engine is told to keep an object, adds what else it needs to stay in sync once the object has left `dist/`. */
export function completeProtection(object: KubeObject): void {
  if (object.metadata.annotations === undefined) return;
  for (const engine of ENGINES) if (engine.keeps(object)) addKeepAnnotations(object, engine);
}

function addKeepAnnotations({ metadata }: KubeObject, { keepAnnotations, optionAnnotations }: Engine): void {
  const annotations = { ...metadata.annotations };
  const nameOf = (option: string): string => option.replace(/=.*/, '').trim();
  for (const [key, value] of Object.entries(keepAnnotations)) {
    const ours = value.split(',');
    const given = optionAnnotations?.includes(key) && annotations[key] ? String(annotations[key]).split(',') : [];
    const others = given.filter((option) => !ours.map(nameOf).includes(nameOf(option)));
    annotations[key] = [...others, ...ours].join(',');
  }
  metadata.annotations = annotations;
}
