import { compareText } from '../../../core/data';
import { closest, quote, suggest } from '../../../core/text';
import { groupOf } from '../../objects';
import type { Fault } from '../field';
import { NEWEST_MINOR, OLDEST_MINOR } from './format';
import { EARLY_REMOVALS } from './removed-apis';
import { nearestMinor } from './strictness';
import { builtInKinds } from './types';

interface Api {
  readonly apiVersion: string;
  readonly kind: string;
}

/** Whether only Kubernetes itself can serve this group. A CRD's group has a dot, and may well end in `.k8s.io`. */
export function isBuiltInGroup(apiVersion: string): boolean {
  const group = groupOf(apiVersion);
  const keys = [...Object.keys(builtInKinds()), ...EARLY_REMOVALS.keys()];
  return !group.includes('.') || keys.some((key) => key.startsWith(`${group}/`));
}

/** Why a cluster does not serve a kind of a built-in group, or may not. */
export function availabilityFault(apiVersion: string, kind: string, minor: number): Fault | undefined {
  const key = `${apiVersion} ${kind}`;
  const nearest = nearestMinor(minor);
  const known = builtInKinds()[key];
  const fault = (severity: Fault['severity'], message: string, hint: string): Fault => {
    return { severity, path: ['apiVersion'], message: `${kind} in ${apiVersion} ${message}`, hint };
  };
  const instead = (otherwise: string): string => {
    const best = bestVersionOf(kind, groupOf(apiVersion), nearest);
    return best === undefined || best === apiVersion ? otherwise : `Use ${best}.`;
  };

  if (known?.in.includes(nearest)) {
    if (minor < OLDEST_MINOR && /^flowcontrol\..*\/v1$/.test(apiVersion)) {
      return fault('error', `is not served by Kubernetes 1.${minor}: it came with 1.29`, 'Use v1beta3 of this group.');
    }
    if (!known.off?.includes(nearest)) return undefined;
    const hint = instead('Make sure that the API server turns it on, with --runtime-config and its feature gate.');
    return fault('warning', `is off by default in Kubernetes 1.${nearest}`, hint);
  }
  const first = known?.in[0] ?? 0;
  if (first > nearest) {
    const hint = instead("Remove it, or correct the cluster's kubernetesVersion.");
    return fault('error', `is not served by Kubernetes 1.${minor}: it came with 1.${first}`, hint);
  }
  const removal = known ? { minor: Math.max(...known.in.filter((it) => it < nearest)) + 1 } : EARLY_REMOVALS.get(key);
  if (removal === undefined) return unknownApi({ apiVersion, kind }, minor);
  const hint = removal.hint ?? instead('Remove it: no later version has this kind.');
  if (minor < removal.minor)
    return fault('warning', `has no schema here, and goes in Kubernetes 1.${removal.minor}`, hint);
  return fault('error', `was removed in Kubernetes 1.${removal.minor}`, hint);
}

function unknownApi({ apiVersion, kind }: Api, minor: number): Fault {
  const nearest = nearestMinor(minor);
  const isCertain = minor <= NEWEST_MINOR && (minor >= OLDEST_MINOR || !/alpha|beta/.test(apiVersion));
  const severity = isCertain ? 'error' : 'warning';
  const subject = isCertain ? `Kubernetes 1.${minor}` : `the nearest schema, that of 1.${nearest},`;
  const message = `${subject} has no kind ${quote(kind)} in ${quote(apiVersion)}`;
  const best = bestVersionOf(kind, groupOf(apiVersion), nearest);
  if (best !== undefined) return { severity, path: ['apiVersion'], message, hint: `Use ${best}.` };
  const all = servedIn(nearest);
  const siblings = all.filter((it) => it.apiVersion === apiVersion).map((it) => it.kind);
  const match = closest(kind, siblings) ?? closest(kind, new Set(all.map((it) => it.kind)));
  if (match !== undefined) {
    const home = siblings.includes(match) ? '' : ` in ${bestVersionOf(match, groupOf(apiVersion), nearest)}`;
    return { severity, path: ['kind'], message, hint: `Did you mean "${match}"${home}?` };
  }
  if (siblings.length > 0) return { severity, path: ['kind'], message, hint: suggest(kind, siblings) };
  return { severity, path: ['apiVersion'], message, hint: "A custom resource's apiVersion is like example.com/v1." };
}

function servedIn(minor: number): Api[] {
  return Object.entries(builtInKinds())
    .filter(([, entry]) => entry.in.includes(minor))
    .map(([key]) => key.split(' ') as [string, string])
    .map(([apiVersion, kind]) => ({ apiVersion, kind }));
}

/** The most mature version of a kind, in the same group if it is there. */
function bestVersionOf(kind: string, group: string, minor: number): string | undefined {
  const rank = (apiVersion: string): number =>
    (groupOf(apiVersion) === group ? 0 : 3) + (apiVersion.includes('alpha') ? 2 : apiVersion.includes('beta') ? 1 : 0);
  return servedIn(minor)
    .filter((it) => it.kind === kind)
    .map((it) => it.apiVersion)
    .sort((a, b) => rank(a) - rank(b) || compareText(b, a))[0];
}
