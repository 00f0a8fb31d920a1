import type { PodSecurityContext, SecurityContext, Sysctl } from 'kubernetes-types/core/v1';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { checkChoice, checkRange, each, need, needChoice } from '../kinds/values';
import { checkWindowsOptions } from './os';
import { type PodContext, type PodSpec, SINCE } from './types';
import { forbid, MAX_INT32, relativePath, unique } from './values';

const PROFILE_TYPES = ['RuntimeDefault', 'Localhost', 'Unconfined'];
const SYSCTL_PART = /^[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?$/;
const IPC_SYSCTL = /^(?:kernel[./](?:sem|shm(?:all|max|mni|_rmid_forced)?|msg(?:max|mnb|mni)?)$|fs[./]mqueue[./])/;

export function checkContainerSecurity(context: SecurityContext, pod: PodContext, field: Field): void {
  checkSharedSettings(context, field);
  if (context.allowPrivilegeEscalation === false) {
    if (context.privileged || context.capabilities?.add?.includes('CAP_SYS_ADMIN')) {
      const message = `allowPrivilegeEscalation is false beside ${context.privileged ? 'privileged' : 'CAP_SYS_ADMIN'}`;
      field.refuse(message, 'Remove one of them.');
    }
  }
  if (context.procMount === undefined || field.minor < SINCE.userNamespaces) return;
  checkChoice(context.procMount, ['Default', 'Unmasked'], field.at('procMount'));
  if (context.procMount === 'Unmasked' && pod.spec.hostUsers !== false) {
    field.at('procMount').refuse('"Unmasked" needs a user namespace', 'Set hostUsers: false on the pod.');
  }
}

export function checkPodSecurity(spec: PodSpec, field: Field): void {
  const context = spec.securityContext;
  if (context === undefined) return;
  checkSharedSettings(context, field);
  checkId(context.fsGroup, field.at('fsGroup'));
  each(context.supplementalGroups, field.at('supplementalGroups'), checkId);
  checkChoice(context.fsGroupChangePolicy, ['Always', 'OnRootMismatch'], field.at('fsGroupChangePolicy'));
  if (context.sysctls) checkSysctls(context.sysctls, spec, field.at('sysctls'));
  if (field.minor < SINCE.securityPolicies) return;
  checkChoice(context.supplementalGroupsPolicy, ['Merge', 'Strict'], field.at('supplementalGroupsPolicy'));
  checkChoice(context.seLinuxChangePolicy, ['Recursive', 'MountOption'], field.at('seLinuxChangePolicy'));
}

function checkId(id: number | undefined, field: Field): void {
  checkRange(id, 0, MAX_INT32, field);
}

function checkSharedSettings(context: SecurityContext | PodSecurityContext, field: Field): void {
  const { seccompProfile, appArmorProfile, windowsOptions } = context;
  checkId(context.runAsUser, field.at('runAsUser'));
  checkId(context.runAsGroup, field.at('runAsGroup'));
  if (seccompProfile) checkProfile(seccompProfile, field.at('seccompProfile'), relativePath);
  if (appArmorProfile && field.minor >= SINCE.appArmorFields) {
    checkProfile(appArmorProfile, field.at('appArmorProfile'), checkAppArmorName);
  }
  if (windowsOptions) checkWindowsOptions(windowsOptions, field.at('windowsOptions'));
}

function checkProfile(
  { type, localhostProfile }: { type: string; localhostProfile?: string },
  field: Field,
  checkName: (name: string, field: Field) => void,
): void {
  needChoice(type, PROFILE_TYPES, field.at('type'));
  const at = field.at('localhostProfile');
  if (type !== 'Localhost') forbid(localhostProfile, at, 'unless the type is "Localhost"');
  else if (localhostProfile === undefined) need(localhostProfile, at);
  else checkName(localhostProfile, at);
}

function checkAppArmorName(name: string, field: Field): void {
  if (need(name, field) && (name !== name.trim() || name.length > 4095)) {
    field.refuse(`${quote(name)} is not a legal profile name`, 'Use at most 4095 characters, with no space around.');
  }
}

function checkSysctls(sysctls: readonly Sysctl[], spec: PodSpec, field: Field): void {
  unique(sysctls, 'name', field);
  each(sysctls, field, ({ name = '' }, item) => {
    const at = item.at('name');
    if (name.length > 253 || !name.split(/[./]/).every((part) => SYSCTL_PART.test(part))) {
      at.refuse(`${quote(name)} is not a legal sysctl name`, 'Use a name such as net.core.somaxconn.');
    } else if (spec.hostNetwork && /^net[./]/.test(name)) {
      at.refuse(`${quote(name)} would change the host's network`, 'Remove it, or hostNetwork.');
    } else if (spec.hostIPC && IPC_SYSCTL.test(name)) {
      at.refuse(`${quote(name)} would change the host's IPC`, 'Remove it, or hostIPC.');
    }
  });
}
