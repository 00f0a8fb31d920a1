import type { Container, WindowsSecurityContextOptions } from 'kubernetes-types/core/v1';
import type { DataMap } from '../../../../core/data';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { each, need, needChoice } from '../kinds/values';
import { type PodSpec, SINCE } from './types';
import { dnsSubdomain, forbid, isEmpty } from './values';

const LINUX_ONLY = (
  'appArmorProfile seLinuxOptions seccompProfile fsGroup fsGroupChangePolicy sysctls runAsUser runAsGroup ' +
  'supplementalGroups supplementalGroupsPolicy seLinuxChangePolicy capabilities readOnlyRootFilesystem privileged ' +
  'allowPrivilegeEscalation procMount'
).split(' ');
const WINDOWS_USER = /^(?:[^\\]{1,255}\\)?(?![. ]+$)[^"/\\:;|=,+*?<>@[\]\p{Cc}]{1,104}$/u;

export function eachContainer(spec: PodSpec, field: Field, check: (item: Container, field: Field) => void): void {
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
      if (!isEmpty(value)) forbid(value, at.at('securityContext').at(key), where);
    }
  };
  checkContext(spec, field);
  eachContainer(spec, field, checkContext);
  if (name === 'linux') return;
  forbid(spec.hostPID || undefined, field.at('hostPID'), where);
  forbid(spec.hostIPC || undefined, field.at('hostIPC'), where);
  forbid(spec.shareProcessNamespace, field.at('shareProcessNamespace'), where);
  if (field.minor >= SINCE.userNamespaces) forbid(spec.hostUsers, field.at('hostUsers'), where);
  if (field.minor >= SINCE.podResources) forbid(spec.resources, field.at('resources'), where);
}

export function checkWindowsOptions(options: WindowsSecurityContextOptions, field: Field): void {
  const { gmsaCredentialSpecName: specName, gmsaCredentialSpec, runAsUserName } = options;
  if (specName !== undefined) dnsSubdomain(specName, field.at('gmsaCredentialSpecName'));
  if (gmsaCredentialSpec !== undefined) need(gmsaCredentialSpec, field.at('gmsaCredentialSpec'));
  if (runAsUserName !== undefined && !WINDOWS_USER.test(runAsUserName)) {
    field.at('runAsUserName').refuse(`${quote(runAsUserName)} is not a Windows user`, 'Use "user" or "DOMAIN\\user".');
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
    place.refuse('the pod and its containers disagree on hostProcess', 'Set it once, for the whole pod.');
  });
  if (!spec.hostNetwork) field.at('hostNetwork').refuse("a host process needs the host's network", 'Set it to true.');
}
