import { type Problem, warning } from '../../core/problem';
import { type KubeObject, objectName } from '../../kubernetes/objects';

export const HOOK = 'helm.sh/hook';

/** Hooks for tests, deletions and rollbacks must never run on an ordinary sync, and helm itself skips unknown ones. */
const KEPT_EVENT = /^(?:pre|post)-(?:install|upgrade)$/;

/** The object with only its install and upgrade events, or nothing if it is a hook with none. */
export function withKeptHooks(object: KubeObject): KubeObject[] {
  const { annotations } = object.metadata;
  if (annotations?.[HOOK] === undefined) return [object];
  const events = String(annotations[HOOK])
    .split(',')
    .map((event) => event.trim().toLowerCase())
    .filter((event) => KEPT_EVENT.test(event));
  annotations[HOOK] = events.join(',');
  return events.length === 0 ? [] : [object];
}

export function hookWarnings(objects: readonly KubeObject[]): Problem[] {
  return objects.flatMap((object) => {
    const events = object.metadata.annotations?.[HOOK];
    if (events === undefined) return [];
    const phases = new Set(events.split(',').map((event) => (event.startsWith('pre-') ? 'PreSync' : 'PostSync')));
    const message = `this is a Helm ${events} hook: Flux applies it as an ordinary object, in no special order, and Argo CD runs it as a ${[...phases].join(' and ')} hook on every sync`;
    const hint = "Make sure that it is safe to run that way, or turn it off in the chart's values.";
    return [warning(message, { object: objectName(object), hint })];
  });
}
