import type {
  Container,
  PodDNSConfig,
  PodSecurityContext,
  PodTemplateSpec,
  PodSpec as PublishedPodSpec,
  ResourceRequirements,
  SeccompProfile,
} from 'kubernetes-types/core/v1';
import type { StringMap } from '../../../core/data';
import { quote, suggest } from '../../../core/text';
import { type Field, supports } from '../rule';
import { IP } from '../rules/addresses';
import { dnsLabel, dnsSubdomain, labelKey, needFormat, relativePath } from '../rules/formats';
import { checkLabelsAndAnnotations } from '../rules/metadata';
import {
  checkChoice,
  checkLength,
  checkRange,
  each,
  exactlyOne,
  forbid,
  MAX_INT32,
  need,
  unique,
} from '../rules/values';
import { checkContainers } from './containers';
import { checkPodResources, checkQuantities } from './resources';
import { checkScheduling } from './scheduling';
import { checkHostProcess, checkOs, checkPodSecurity, eachContainer } from './security';
import { checkVolumes } from './volumes';

/** With the fields that are newer than the `kubernetes-types` package. */
export interface PodSpec extends PublishedPodSpec {
  readonly resources?: ResourceRequirements;
  readonly resourceClaims?: { name: string; resourceClaimName?: string; resourceClaimTemplateName?: string }[];
  readonly securityContext?: PodSecurityContext & {
    readonly supplementalGroupsPolicy?: string;
    readonly seLinuxChangePolicy?: string;
  };
}

/** A pod or a pod template, as the checks of its parts see it. */
export interface PodContext {
  readonly spec: PodSpec;
  readonly metadata: PodTemplateSpec['metadata'];
  /** A Pod gets defaults that a template does not. */
  readonly isPod: boolean;
  /** The volumes that a StatefulSet's claim templates add. They replace those of the same name. */
  readonly claimNames: readonly string[];
}

const RESTART_POLICIES = ['Always', 'OnFailure', 'Never'];
const NO_SPEC: PodSpec = { containers: [] };

export function checkPod({ metadata, spec = NO_SPEC }: PodTemplateSpec, root: Field): void {
  checkPodLike({ metadata, spec, isPod: true, claimNames: [] }, root);
}

/** `claimNames` are the volumes that the workload adds to each pod. */
export function checkPodTemplate(template: PodTemplateSpec = {}, field: Field, claimNames: string[] = []): void {
  const { metadata, spec = NO_SPEC } = template;
  checkLabelsAndAnnotations(metadata, field.at('metadata'));
  checkPodLike({ metadata, spec, isPod: false, claimNames }, field);
}

function checkPodLike(pod: PodContext, root: Field): void {
  const { metadata, spec } = pod;
  if (metadata?.annotations) checkPodAnnotations(metadata.annotations, pod, root.at('metadata').at('annotations'));
  const field = root.at('spec');
  checkContainers(pod, field);
  if (spec.volumes) checkVolumes(pod, field.at('volumes'));
  checkScheduling(pod, field);
  checkNetwork(spec, field);
  checkPodSecurity(spec, field.at('securityContext'));
  checkHostNamespaces(spec, field);
  checkHostProcess(spec, field);
  if (spec.os) checkOs(spec, field);
  if (spec.restartPolicy) checkChoice(spec.restartPolicy, RESTART_POLICIES, field.at('restartPolicy'));
  if (spec.serviceAccountName) dnsSubdomain(spec.serviceAccountName, field.at('serviceAccountName'));
  else if (spec.serviceAccount) dnsSubdomain(spec.serviceAccount, field.at('serviceAccount'));
  if (spec.runtimeClassName !== undefined) dnsSubdomain(spec.runtimeClassName, field.at('runtimeClassName'));
  checkRange(spec.activeDeadlineSeconds, 1, MAX_INT32, field.at('activeDeadlineSeconds'));
  forbid(spec.ephemeralContainers?.length, field.at('ephemeralContainers'), 'in a manifest', 'Use kubectl debug.');
  each(spec.readinessGates, field.at('readinessGates'), (gate, at) =>
    labelKey(gate.conditionType, at.at('conditionType')),
  );
  if (spec.overhead) checkQuantities(spec.overhead, field.at('overhead'));
  if (spec.resources && supports(field, 'podResources')) checkPodResources(spec.resources, pod, field);
  if (spec.resourceClaims && supports(field, 'resourceClaims')) checkClaims(spec, field.at('resourceClaims'));
}

function checkHostNamespaces(spec: PodSpec, field: Field): void {
  forbid(spec.hostPID && spec.shareProcessNamespace, field.at('shareProcessNamespace'), 'with hostPID');
  if (spec.hostUsers !== false || !supports(field, 'userNamespaces')) return;
  const where = 'with hostUsers: false';
  for (const key of ['hostNetwork', 'hostPID', 'hostIPC'] as const) forbid(spec[key], field.at(key), where);
  if (!supports(field, 'noDevicesInUserNamespaces')) return;
  eachContainer(spec, field, (container, at) => forbid(container.volumeDevices?.length, at.at('volumeDevices'), where));
}

function checkClaims({ resourceClaims }: PodSpec, field: Field): void {
  const sources = ['resourceClaimName', 'resourceClaimTemplateName'] as const;
  unique(resourceClaims, 'name', field);
  each(resourceClaims, field, (claim, at) => {
    dnsLabel(claim.name, at.at('name'));
    exactlyOne(claim, sources, at);
    for (const key of sources) if (claim[key] !== undefined) dnsSubdomain(claim[key], at.at(key));
  });
}

const APP_ARMOR = 'container.apparmor.security.beta.kubernetes.io/';
const SECCOMP =
  /^(?:seccomp\.security\.alpha\.kubernetes\.io\/pod$|container\.seccomp\.security\.alpha\.kubernetes\.io\/)/;
const PROFILE_HINT = 'Use "runtime/default", "unconfined" or "localhost/<name>".';

/** The annotations of a pod that the server reads. */
function checkPodAnnotations(annotations: StringMap, { spec, isPod }: PodContext, field: Field): void {
  for (const key in annotations) {
    if (!key.includes('kubernetes.io/')) continue;
    const value = annotations[key] as string;
    const at = field.at(key);
    if (key === 'controller.kubernetes.io/pod-deletion-cost') {
      if (!/^(?:0|-\d+|[1-9]\d*)$/.test(value) || Number(value) > MAX_INT32 || Number(value) < -MAX_INT32 - 1) {
        at.error(`${quote(value)} is not a deletion cost`, 'Use a 32-bit integer, with no "+" or leading zero.');
      }
    } else if (key === 'kubernetes.io/config.mirror') {
      if (!spec.nodeName) at.error('a mirror pod has no nodeName', 'Remove this annotation, which the kubelet sets.');
    } else if (key.startsWith(APP_ARMOR)) {
      const name = key.slice(APP_ARMOR.length);
      const names = [...(spec.containers ?? []), ...(spec.initContainers ?? [])].flatMap((item) => item.name || []);
      const own = containerNamed(name, spec)?.securityContext?.appArmorProfile;
      // A Pod's container takes a valid annotation as its own field, so only a template can clash with the pod's.
      const profile = own ?? (isPod ? undefined : spec.securityContext?.appArmorProfile);
      if (supports(field, 'appArmorFields')) checkMatchesProfile(value, profile, at);
      if (!names.includes(name)) at.error(`the pod has no container ${quote(name)}`, suggest(name, names));
      if (!/^(?:$|runtime\/default$|unconfined$|localhost\/)/.test(value)) {
        at.error(`${quote(value)} is not an AppArmor profile`, PROFILE_HINT);
      }
    } else if (SECCOMP.test(key)) {
      const holder = key.startsWith('container.') ? containerNamed(key.slice(key.indexOf('/') + 1), spec) : spec;
      checkMatchesProfile(value.replace(/^docker\//, 'runtime/'), holder?.securityContext?.seccompProfile, at);
      if (value.startsWith('localhost/')) relativePath(value.slice('localhost/'.length), at);
      else if (!['runtime/default', 'docker/default', 'unconfined'].includes(value)) {
        at.error(`${quote(value)} is not a seccomp profile`, PROFILE_HINT);
      }
    }
  }
}

function containerNamed(name: string, { containers = [], initContainers = [] }: PodSpec): Container | undefined {
  return [...containers, ...initContainers].find((container) => container.name === name);
}

function checkMatchesProfile(annotation: string, profile: SeccompProfile | undefined, field: Field): void {
  if (profile === undefined) return;
  const fixed = profile.type === 'Unconfined' ? 'unconfined' : 'runtime/default';
  const expected = profile.type === 'Localhost' ? `localhost/${profile.localhostProfile}` : fixed;
  if (annotation === expected) return;
  field.error(`${quote(annotation)} differs from the securityContext's ${quote(expected)}`, 'Remove the annotation.');
}

const DNS_POLICIES = ['ClusterFirst', 'ClusterFirstWithHostNet', 'Default', 'None'];
const RELAXED_PART = /^_?[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?$/;

function checkNetwork(spec: PodSpec, field: Field): void {
  if (spec.hostname) dnsLabel(spec.hostname, field.at('hostname'));
  if (spec.subdomain) dnsLabel(spec.subdomain, field.at('subdomain'));
  if (spec.dnsPolicy) checkChoice(spec.dnsPolicy, DNS_POLICIES, field.at('dnsPolicy'));
  if (spec.dnsPolicy === 'None' && !spec.dnsConfig?.nameservers?.length) {
    field.at('dnsConfig').error('dnsPolicy is "None", but there is no name server', 'Set dnsConfig.nameservers.');
  }
  if (spec.dnsConfig) checkDnsConfig(spec.dnsConfig, field.at('dnsConfig'));
  each(spec.hostAliases, field.at('hostAliases'), ({ ip, hostnames }, at) => {
    needFormat(ip, IP, at.at('ip'));
    each(hostnames, at.at('hostnames'), dnsSubdomain);
  });
}

function checkDnsConfig({ nameservers, searches = [], options }: PodDNSConfig, field: Field): void {
  checkLength(nameservers, 3, field.at('nameservers'));
  each(nameservers, field.at('nameservers'), (ip, at) => needFormat(ip, IP, at));
  checkLength(searches, 32, field.at('searches'));
  const { length } = searches.join(' ');
  if (length > 2048) field.at('searches').error(`the list has ${length} characters`, 'Use at most 2048.');
  each(searches, field.at('searches'), (search, at) => {
    const name = search.replace(/\.$/, '');
    const relaxed = search === '.' || (name.length <= 253 && name.split('.').every((part) => RELAXED_PART.test(part)));
    if (!relaxed || !supports(at, 'relaxedDnsSearches')) dnsSubdomain(name, at);
  });
  each(options, field.at('options'), ({ name }, at) => need(name, at.at('name')));
}
