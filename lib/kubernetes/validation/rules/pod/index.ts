import type { PodTemplateSpec } from 'kubernetes-types/core/v1';
import type { Field } from '../../field';
import { checkChoice, checkRange, each } from '../kinds/values';
import { checkAnnotations, checkLabels } from '../metadata';
import { checkPodAnnotations } from './annotations';
import { checkContainers } from './containers';
import { checkNetwork } from './network';
import { checkHostProcess, checkOs, eachContainer } from './os';
import { checkAmounts, checkPodResources } from './resources';
import { checkScheduling } from './scheduling';
import { checkPodSecurity } from './security';
import { type PodContext, type PodSpec, SINCE } from './types';
import { dnsLabel, dnsSubdomain, exactlyOne, forbid, labelKey, MAX_INT32, unique } from './values';
import { checkVolumes } from './volumes';

const RESTART_POLICIES = ['Always', 'OnFailure', 'Never'];
const NO_SPEC: PodSpec = { containers: [] };
const NO_CLAIMS: readonly string[] = [];

export function checkPod(pod: PodTemplateSpec, root: Field): void {
  checkPodLike(pod, true, NO_CLAIMS, root);
}

/** `claimNames` are the volumes that the workload adds to each pod. */
export function checkPodTemplate(template: PodTemplateSpec = {}, field: Field, claimNames = NO_CLAIMS): void {
  const metadata = field.at('metadata');
  checkLabels(template.metadata?.labels, metadata.at('labels'));
  checkAnnotations(template.metadata?.annotations, metadata.at('annotations'));
  checkPodLike(template, false, claimNames, field);
}

function checkPodLike(
  { metadata, spec = NO_SPEC }: PodTemplateSpec,
  isPod: boolean,
  claimNames: readonly string[],
  field: Field,
): void {
  if (metadata?.annotations)
    checkPodAnnotations(metadata.annotations, spec, isPod, field.at('metadata').at('annotations'));
  checkSpec({ spec, labels: metadata?.labels, isPod, claimNames }, field.at('spec'));
}

function checkSpec(pod: PodContext, field: Field): void {
  const { spec } = pod;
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
  forbid(spec.ephemeralContainers?.[0], field.at('ephemeralContainers'), 'in a manifest', 'Use kubectl debug.');
  each(spec.readinessGates, field.at('readinessGates'), (gate, at) =>
    labelKey(gate.conditionType, at.at('conditionType')),
  );
  if (spec.overhead) checkAmounts(spec.overhead, field.at('overhead'));
  if (spec.resources && field.minor >= SINCE.podResources) checkPodResources(spec.resources, pod, field);
  if (spec.resourceClaims && field.minor >= SINCE.resourceClaims) checkClaims(spec, field.at('resourceClaims'));
}

function checkHostNamespaces(spec: PodSpec, field: Field): void {
  if (spec.hostPID) forbid(spec.shareProcessNamespace || undefined, field.at('shareProcessNamespace'), 'with hostPID');
  if (spec.hostUsers !== false || field.minor < SINCE.userNamespaces) return;
  const where = 'with hostUsers: false';
  for (const key of ['hostNetwork', 'hostPID', 'hostIPC'] as const)
    forbid(spec[key] || undefined, field.at(key), where);
  if (field.minor < SINCE.noDevicesInUserNamespaces) return;
  eachContainer(spec, field, (container, at) => forbid(container.volumeDevices?.[0], at.at('volumeDevices'), where));
}

function checkClaims({ resourceClaims }: PodSpec, field: Field): void {
  const sources = ['resourceClaimName', 'resourceClaimTemplateName'] as const;
  unique(resourceClaims, 'name', field);
  each<{ name: string; resourceClaimName?: string; resourceClaimTemplateName?: string }>(
    resourceClaims,
    field,
    (claim, at) => {
      dnsLabel(claim.name, at.at('name'));
      exactlyOne(claim, sources, at);
      for (const key of sources) if (claim[key] !== undefined) dnsSubdomain(claim[key], at.at(key));
    },
  );
}
