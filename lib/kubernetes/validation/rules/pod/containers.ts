import type { Container, ContainerPort } from 'kubernetes-types/core/v1';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { PROTOCOLS } from '../kinds/addresses';
import { checkChoice, checkRange, each, need, needChoice } from '../kinds/values';
import { checkEnvFrom, checkEnvVar } from './env';
import { checkDevices, checkMounts } from './mounts';
import { checkProbesAndHooks, PROBES } from './probes';
import { checkResources } from './resources';
import { checkContainerSecurity } from './security';
import { type PodContext, SINCE } from './types';
import { dnsLabel, forbid, portNumberOrName, unique } from './values';

const PULL_POLICIES = ['Always', 'IfNotPresent', 'Never'];
const MESSAGE_POLICIES = ['File', 'FallbackToLogsOnError'];
const SIDECAR_HINT = 'Remove it, or make a sidecar: an init container with restartPolicy: Always.';

export function checkContainers(pod: PodContext, field: Field): void {
  const { containers, initContainers } = pod.spec;
  // Newer servers accept a container's own restart policy, or drop it if their feature gate is off.
  const ownPolicies = field.minor >= SINCE.anyRestartPolicy;
  const list = field.at('containers');
  if (!containers?.length) list.refuse('the pod has no container', 'Add at least one.');
  unique(containers, 'name', list);
  const hostPorts: string[] = [];
  each(containers, list, (container, at) => {
    checkContainer(container, pod, hostPorts, at);
    if (!ownPolicies) forbid(container.restartPolicy, at.at('restartPolicy'), 'in a main container', SIDECAR_HINT);
    if (pod.spec.hostNetwork) each(container.ports, at.at('ports'), checkHostNetworkPort);
  });
  if (initContainers === undefined) return;
  unique(initContainers, 'name', field.at('initContainers'));
  each(initContainers, field.at('initContainers'), (container, at) => {
    checkContainer(container, pod, [], at);
    if (containers?.some(({ name }) => name === container.name)) {
      at.at('name').refuse(`${quote(container.name)} is also the name of a main container`, 'Rename one of them.');
    }
    if (!ownPolicies) checkChoice(container.restartPolicy, ['Always'], at.at('restartPolicy'));
    if (container.restartPolicy === 'Always') return;
    for (const key of [...PROBES, 'lifecycle'] as const) {
      forbid(container[key], at.at(key), 'in an init container that runs to its end', SIDECAR_HINT);
    }
  });
}

function checkContainer(container: Container, pod: PodContext, hostPorts: string[], field: Field): void {
  const { image, imagePullPolicy, terminationMessagePolicy: messagePolicy } = container;
  dnsLabel(container.name, field.at('name'));
  if (need(image, field.at('image')) && image !== image.trim()) {
    // The server takes such a template, and then refuses each of its pods.
    field.at('image')[pod.isPod ? 'refuse' : 'warn'](`${quote(image)} has white space around it`, 'Remove the space.');
  }
  if (imagePullPolicy) checkChoice(imagePullPolicy, PULL_POLICIES, field.at('imagePullPolicy'));
  if (messagePolicy) checkChoice(messagePolicy, MESSAGE_POLICIES, field.at('terminationMessagePolicy'));
  if (container.ports) checkPorts(container.ports, pod, hostPorts, field.at('ports'));
  if (container.env) each(container.env, field.at('env'), checkEnvVar);
  if (container.envFrom) each(container.envFrom, field.at('envFrom'), checkEnvFrom);
  if (container.resources) checkResources(container.resources, pod, field.at('resources'));
  if (container.volumeMounts) checkMounts(container, pod, field.at('volumeMounts'));
  if (container.volumeDevices) checkDevices(container, pod, field.at('volumeDevices'));
  if (container.securityContext) checkContainerSecurity(container.securityContext, pod, field.at('securityContext'));
  if (container.resizePolicy && field.minor >= SINCE.resizePolicy)
    checkResize(container, pod, field.at('resizePolicy'));
  checkProbesAndHooks(container, pod, field);
}

/** Adds the host ports to `taken`, which the containers that run together share. */
function checkPorts(ports: readonly ContainerPort[], pod: PodContext, taken: string[], field: Field): void {
  unique(ports, 'name', field);
  each(ports, field, (port, at) => {
    if (port.name) portNumberOrName(port.name, at.at('name'));
    portNumberOrName(port.containerPort, at.at('containerPort'));
    if (port.protocol) checkChoice(port.protocol, PROTOCOLS, at.at('protocol'));
    const hostPort = port.hostPort || (pod.isPod && pod.spec.hostNetwork && port.containerPort);
    if (!hostPort) return;
    checkRange(hostPort, 1, 65535, at.at('hostPort'));
    const address = `${port.hostIP ?? ''}:${hostPort}/${port.protocol || 'TCP'}`;
    if (taken.includes(address)) at.at('hostPort').refuse(`the host port ${hostPort} is used twice`, 'Use another.');
    taken.push(address);
  });
}

function checkHostNetworkPort({ hostPort, containerPort }: ContainerPort, field: Field): void {
  if (!hostPort || hostPort === containerPort) return;
  const message = `hostPort ${hostPort} differs from containerPort ${containerPort} on the host's network`;
  field.at('hostPort').refuse(message, 'Make them equal, or remove hostPort.');
}

function checkResize({ resizePolicy }: Container, pod: PodContext, field: Field): void {
  const policies = pod.spec.restartPolicy === 'Never' ? ['NotRequired'] : ['NotRequired', 'RestartContainer'];
  unique(resizePolicy, 'resourceName', field);
  each(resizePolicy, field, ({ resourceName, restartPolicy }, at) => {
    needChoice(resourceName, ['cpu', 'memory'], at.at('resourceName'));
    needChoice(restartPolicy, policies, at.at('restartPolicy'));
  });
}
