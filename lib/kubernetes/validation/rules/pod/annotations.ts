import type { Container, SeccompProfile } from 'kubernetes-types/core/v1';
import type { StringMap } from '../../../../core/data';
import { quote, suggest } from '../../../../core/text';
import type { Field } from '../../field';
import { type PodSpec, SINCE } from './types';
import { MAX_INT32, relativePath } from './values';

const APP_ARMOR = 'container.apparmor.security.beta.kubernetes.io/';
const SECCOMP =
  /^(?:seccomp\.security\.alpha\.kubernetes\.io\/pod$|container\.seccomp\.security\.alpha\.kubernetes\.io\/)/;
const PROFILE_HINT = 'Use "runtime/default", "unconfined" or "localhost/<name>".';

/** The annotations of a pod that the server reads. */
export function checkPodAnnotations(annotations: StringMap, spec: PodSpec, isPod: boolean, field: Field): void {
  for (const key in annotations) {
    if (!key.includes('kubernetes.io/')) continue;
    const value = annotations[key] as string;
    const at = field.at(key);
    if (key === 'controller.kubernetes.io/pod-deletion-cost') {
      if (!/^(?:0|-\d+|[1-9]\d*)$/.test(value) || Number(value) > MAX_INT32 || Number(value) < -MAX_INT32 - 1) {
        at.refuse(`${quote(value)} is not a deletion cost`, 'Use a 32-bit integer, with no "+" or leading zero.');
      }
    } else if (key === 'kubernetes.io/config.mirror') {
      if (!spec.nodeName) at.refuse('a mirror pod has no nodeName', 'Remove this annotation, which the kubelet sets.');
    } else if (key.startsWith(APP_ARMOR)) {
      const name = key.slice(APP_ARMOR.length);
      const names = [...(spec.containers ?? []), ...(spec.initContainers ?? [])].flatMap((item) => item.name || []);
      const own = containerNamed(name, spec)?.securityContext?.appArmorProfile;
      // A Pod's container takes a valid annotation as its own field, so only a template can clash with the pod's.
      const profile = own ?? (isPod ? undefined : spec.securityContext?.appArmorProfile);
      if (field.minor >= SINCE.appArmorFields) checkAgrees(value, profile, at);
      if (!names.includes(name)) at.refuse(`the pod has no container ${quote(name)}`, suggest(name, names));
      if (!/^(?:$|runtime\/default$|unconfined$|localhost\/)/.test(value)) {
        at.refuse(`${quote(value)} is not an AppArmor profile`, PROFILE_HINT);
      }
    } else if (SECCOMP.test(key)) {
      const holder = key.startsWith('container.') ? containerNamed(key.slice(key.indexOf('/') + 1), spec) : spec;
      checkAgrees(value.replace(/^docker\//, 'runtime/'), holder?.securityContext?.seccompProfile, at);
      if (value.startsWith('localhost/')) relativePath(value.slice('localhost/'.length), at);
      else if (!['runtime/default', 'docker/default', 'unconfined'].includes(value)) {
        at.refuse(`${quote(value)} is not a seccomp profile`, PROFILE_HINT);
      }
    }
  }
}

function containerNamed(name: string, { containers = [], initContainers = [] }: PodSpec): Container | undefined {
  return [...containers, ...initContainers].find((container) => container.name === name);
}

function checkAgrees(annotation: string, profile: SeccompProfile | undefined, field: Field): void {
  if (profile === undefined) return;
  const fixed = profile.type === 'Unconfined' ? 'unconfined' : 'runtime/default';
  const expected = profile.type === 'Localhost' ? `localhost/${profile.localhostProfile}` : fixed;
  if (annotation === expected) return;
  field.refuse(`${quote(annotation)} differs from the securityContext's ${quote(expected)}`, 'Remove the annotation.');
}
