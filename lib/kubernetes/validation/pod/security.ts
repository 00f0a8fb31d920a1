import type {
  Container,
  PodSecurityContext,
  SeccompProfile,
  SecurityContext,
  Sysctl,
  WindowsSecurityContextOptions,
} from 'kubernetes-types/core/v1';
import type { DataMap } from '../../../core/data';
import { quote } from '../../../core/text';
import { type Field, type Rule, supports } from '../rule';
import { dnsSubdomain, relativePath } from '../rules/formats';
import { checkChoice, checkRange, each, forbid, isEmpty, MAX_INT32, need, needChoice, unique } from '../rules/values';
import type { PodContext, PodSpec } from './index';

const PROFILE_TYPES = ['RuntimeDefault', 'Localhost', 'Unconfined'];
const SYSCTL_PART = /^[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?$/;
const IPC_SYSCTL = /^(?:kernel[./](?:sem|shm(?:all|max|mni|_rmid_forced)?|msg(?:max|mnb|mni)?)$|fs[./]mqueue[./])/;

export function checkContainerSecurity(context: SecurityContext, pod: PodContext, field: Field): void {
  checkSharedSettings(context, field);
  const escalates = context.privileged || context.capabilities?.add?.includes('CAP_SYS_ADMIN');
  if (escalates && context.allowPrivilegeEscalation === false) {
    const message = `allowPrivilegeEscalation is false beside ${context.privileged ? 'privileged' : 'CAP_SYS_ADMIN'}`;
    field.error(message, 'Remove one of them.');
  }
  if (context.procMount === undefined || !supports(field, 'userNamespaces')) return;
  checkChoice(context.procMount, ['Default', 'Unmasked'], field.at('procMount'));
  if (context.procMount === 'Unmasked' && pod.spec.hostUsers !== false) {
    field.at('procMount').error('"Unmasked" needs a user namespace', 'Set hostUsers: false on the pod.');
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
  if (!supports(field, 'securityPolicies')) return;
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
  if (appArmorProfile && supports(field, 'appArmorFields')) {
    checkProfile(appArmorProfile, field.at('appArmorProfile'), checkAppArmorName);
  }
  if (windowsOptions) checkWindowsOptions(windowsOptions, field.at('windowsOptions'));
}

function checkProfile({ type, localhostProfile }: SeccompProfile, field: Field, checkName: Rule<string>): void {
  needChoice(type, PROFILE_TYPES, field.at('type'));
  const at = field.at('localhostProfile');
  if (type !== 'Localhost') forbid(localhostProfile !== undefined, at, 'unless the type is "Localhost"');
  else if (localhostProfile === undefined) need(localhostProfile, at);
  else checkName(localhostProfile, at);
}

function checkAppArmorName(name: string, field: Field): void {
  if (need(name, field) && (name !== name.trim() || name.length > 4095)) {
    field.error(`${quote(name)} is not a valid profile name`, 'Use at most 4095 characters, with no space around.');
  }
}

function checkSysctls(sysctls: readonly Sysctl[], spec: PodSpec, field: Field): void {
  unique(sysctls, 'name', field);
  each(sysctls, field, ({ name = '' }, item) => {
    const at = item.at('name');
    if (name.length > 253 || !name.split(/[./]/).every((part) => SYSCTL_PART.test(part))) {
      at.error(`${quote(name)} is not a valid sysctl name`, 'Use a name such as net.core.somaxconn.');
    } else if (spec.hostNetwork && /^net[./]/.test(name)) {
      at.error(`${quote(name)} would change the host's network`, 'Remove it, or hostNetwork.');
    } else if (spec.hostIPC && IPC_SYSCTL.test(name)) {
      at.error(`${quote(name)} would change the host's IPC`, 'Remove it, or hostIPC.');
    }
  });
}

const LINUX_ONLY = (
  'appArmorProfile seLinuxOptions seccompProfile fsGroup fsGroupChangePolicy sysctls runAsUser runAsGroup ' +
  'supplementalGroups supplementalGroupsPolicy seLinuxChangePolicy capabilities readOnlyRootFilesystem privileged ' +
  'allowPrivilegeEscalation procMount'
).split(' ');
const WINDOWS_USER = /^(?:[^\\]{1,255}\\)?(?![. ]+$)[^"/\\:;|=,+*?<>@[\]\p{Cc}]{1,104}$/u;

export function eachContainer(spec: PodSpec, field: Field, check: Rule<Container>): void {
  each(spec.initContainers, field.at('initContainers'), check);
  each(spec.containers, field.at('containers'), check);
}

/** A pod that names its operating system may have no settings of the other one. */
export function checkOs(spec: PodSpec, field: Field): void {
  const name = spec.os?.name;
  needChoice(name, ['linux', 'windows'], field.at('os').at('name'));
  if (name !== 'linux' && name !== 'windows') return;
  const where = `in a ${name} pod`;
  const checkContext = ({ securityContext }: { securityContext?: object }, at: Field): void => {
    for (const key of name === 'linux' ? ['windowsOptions'] : LINUX_ONLY) {
      const value = (securityContext as DataMap | undefined)?.[key];
      forbid(!isEmpty(value), at.at('securityContext').at(key), where);
    }
  };
  checkContext(spec, field);
  eachContainer(spec, field, checkContext);
  if (name === 'linux') return;
  forbid(spec.hostPID, field.at('hostPID'), where);
  forbid(spec.hostIPC, field.at('hostIPC'), where);
  forbid(spec.shareProcessNamespace !== undefined, field.at('shareProcessNamespace'), where);
  if (supports(field, 'userNamespaces')) forbid(spec.hostUsers !== undefined, field.at('hostUsers'), where);
  if (supports(field, 'podResources')) forbid(spec.resources, field.at('resources'), where);
}

function checkWindowsOptions(options: WindowsSecurityContextOptions, field: Field): void {
  const { gmsaCredentialSpecName: specName, gmsaCredentialSpec, runAsUserName } = options;
  if (specName !== undefined) dnsSubdomain(specName, field.at('gmsaCredentialSpecName'));
  if (gmsaCredentialSpec !== undefined) need(gmsaCredentialSpec, field.at('gmsaCredentialSpec'));
  if (runAsUserName !== undefined && !WINDOWS_USER.test(runAsUserName)) {
    field.at('runAsUserName').error(`${quote(runAsUserName)} is not a Windows user`, 'Use "user" or "DOMAIN\\user".');
  }
}

const hostProcessOf = (holder: PodSpec | Container): boolean | undefined =>
  holder.securityContext?.windowsOptions?.hostProcess;

export function checkHostProcess(spec: PodSpec, field: Field): void {
  const ofPod = hostProcessOf(spec);
  if (!ofPod && !spec.containers?.some(hostProcessOf) && !spec.initContainers?.some(hostProcessOf)) return;
  eachContainer(spec, field, (container, at) => {
    if (ofPod !== false && (hostProcessOf(container) ?? ofPod)) return;
    const place = at.at('securityContext').at('windowsOptions').at('hostProcess');
    place.error('the pod and its containers disagree on hostProcess', 'Set it once, for the whole pod.');
  });
  if (!spec.hostNetwork) field.at('hostNetwork').error("a host process needs the host's network", 'Set it to true.');
}
