import type { FieldPath } from '../../../core/data';
import { closest, quote, suggest } from '../../../core/text';
import type { Fault } from '../field';
import { NEWEST_MINOR, OLDEST_MINOR } from './format';
import { builtInKinds, builtInType } from './types';
import type { Strictness } from './walk';

/** The version whose schemas stand in for a cluster's. */
export function nearestMinor(minor: number): number {
  return Math.min(Math.max(minor, OLDEST_MINOR), NEWEST_MINOR);
}

/** With another version's schema, what the cluster might accept after all is only a warning. */
export function strictnessFor(apiVersion: string, kind: string, minor: number): Strictness {
  const nearest = nearestMinor(minor);
  const unknownField = (path: FieldPath, known: readonly string[]): Fault => {
    const name = String(path.at(-1));
    const isCertain = minor === nearest || (minor === 28 && !goneAfter28(apiVersion, path));
    const severity = isCertain ? 'error' : 'warning';
    const others = minorsWithField(apiVersion, kind, path);
    if (others.length === 0) {
      const message = `unknown field ${quote(name)}${isCertain ? '' : ` in the nearest schema, that of 1.${nearest}`}`;
      return { severity, path, message, hint: suggest(name, known) };
    }
    const isNewer = (others[0] as number) > nearest;
    const when = isNewer ? `came with 1.${others[0]}` : `was last in 1.${others.at(-1)}`;
    const match = closest(name, known);
    return {
      severity,
      path,
      message: `Kubernetes 1.${minor} has no field ${quote(name)}: it ${when}`,
      hint: `${match ? `Did you mean "${match}"? If not, remove` : 'Remove'} it, or correct the cluster's kubernetesVersion.`,
    };
  };
  return { changeable: minor === nearest ? 'error' : 'warning', unknownField };
}

/** 1.29 took `claims` from the resources of volume claims, and alpha APIs change freely. */
function goneAfter28(apiVersion: string, path: FieldPath): boolean {
  return apiVersion.includes('alpha') || (path.at(-1) === 'claims' && path.at(-2) === 'resources');
}

function minorsWithField(apiVersion: string, kind: string, path: FieldPath): number[] {
  return (builtInKinds()[`${apiVersion} ${kind}`]?.in ?? []).filter((minor) =>
    path.reduce((type, key) => type?.at(key), builtInType(apiVersion, kind, minor)),
  );
}
