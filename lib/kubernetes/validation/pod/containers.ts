import type { Container, ContainerPort, LifecycleHandler, Probe } from 'kubernetes-types/core/v1';
import { quote } from '../../../core/text';
import { type Field, supports } from '../rule';
import { checkProtocol, needPort } from '../rules/addresses';
import { dnsLabel } from '../rules/formats';
import {
  checkChoice,
  checkRange,
  each,
  exactlyOne,
  forbid,
  need,
  needChoice,
  notNegative,
  unique,
} from '../rules/values';
import { checkEnvFrom, checkEnvVar } from './env';
import type { PodContext } from './index';
import { checkResources } from './resources';
import { checkContainerSecurity } from './security';
import { checkDevices, checkMounts } from './volumes';

const PULL_POLICIES = ['Always', 'IfNotPresent', 'Never'];
const MESSAGE_POLICIES = ['File', 'FallbackToLogsOnError'];
const SIDECAR_HINT = 'Remove it, or make a sidecar: an init container with restartPolicy: Always.';

export function checkContainers(pod: PodContext, field: Field): void {
  const { containers, initContainers } = pod.spec;
  // Newer servers accept a container's own restart policy, or drop it if their feature gate is off.
  const ownPolicies = supports(field, 'anyRestartPolicy');
  const list = field.at('containers');
  if (!containers?.length) list.error('the pod has no container', 'Add at least one.');
  unique(containers, 'name', list);
  const hostPorts: string[] = [];
  each(containers, list, (container, at) => {
    checkContainer(container, pod, hostPorts, at);
    if (!ownPolicies)
      forbid(container.restartPolicy !== undefined, at.at('restartPolicy'), 'in a main container', SIDECAR_HINT);
    if (pod.spec.hostNetwork) each(container.ports, at.at('ports'), checkHostNetworkPort);
  });
  if (initContainers === undefined) return;
  unique(initContainers, 'name', field.at('initContainers'));
  each(initContainers, field.at('initContainers'), (container, at) => {
    checkContainer(container, pod, [], at);
    if (containers?.some(({ name }) => name === container.name)) {
      at.at('name').error(`${quote(container.name)} is also the name of a main container`, 'Rename one of them.');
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
    field
      .at('image')
      [pod.isPod ? 'error' : 'mistake'](`${quote(image)} has white space around it`, 'Remove the space.');
  } else if (/[:@]$|:@/.test(image ?? '')) {
    // The server takes even the pod, which then stays in InvalidImageName.
    field.at('image').mistake(`${quote(image)} has an empty tag or digest`, 'Give the value that it is made from.');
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
  if (container.resizePolicy && supports(field, 'resizePolicy')) checkResize(container, pod, field.at('resizePolicy'));
  const { livenessProbe, readinessProbe, startupProbe, lifecycle } = container;
  if (livenessProbe) checkProbe(livenessProbe, false, field.at('livenessProbe'));
  if (readinessProbe) checkProbe(readinessProbe, true, field.at('readinessProbe'));
  if (startupProbe) checkProbe(startupProbe, false, field.at('startupProbe'));
  if (lifecycle?.postStart) checkHook(lifecycle.postStart, pod, field.at('lifecycle').at('postStart'));
  if (lifecycle?.preStop) checkHook(lifecycle.preStop, pod, field.at('lifecycle').at('preStop'));
}

/** Adds the host ports to `taken`, which the containers that run together share. */
function checkPorts(ports: readonly ContainerPort[], pod: PodContext, taken: string[], field: Field): void {
  unique(ports, 'name', field);
  each(ports, field, (port, at) => {
    if (port.name) needPort(port.name, at.at('name'));
    needPort(port.containerPort, at.at('containerPort'));
    if (port.protocol) checkProtocol(port.protocol, at.at('protocol'));
    const hostPort = port.hostPort || (pod.isPod && pod.spec.hostNetwork && port.containerPort);
    if (!hostPort) return;
    checkRange(hostPort, 1, 65535, at.at('hostPort'));
    const address = `${port.hostIP ?? ''}:${hostPort}/${port.protocol || 'TCP'}`;
    if (taken.includes(address)) at.at('hostPort').error(`the host port ${hostPort} is used twice`, 'Use another.');
    taken.push(address);
  });
}

function checkHostNetworkPort({ hostPort, containerPort }: ContainerPort, field: Field): void {
  if (!hostPort || hostPort === containerPort) return;
  const message = `hostPort ${hostPort} differs from containerPort ${containerPort} on the host's network`;
  field.at('hostPort').error(message, 'Make them equal, or remove hostPort.');
}

function checkResize({ resizePolicy }: Container, pod: PodContext, field: Field): void {
  const policies = pod.spec.restartPolicy === 'Never' ? ['NotRequired'] : ['NotRequired', 'RestartContainer'];
  unique(resizePolicy, 'resourceName', field);
  each(resizePolicy, field, ({ resourceName, restartPolicy }, at) => {
    needChoice(resourceName, ['cpu', 'memory'], at.at('resourceName'));
    needChoice(restartPolicy, policies, at.at('restartPolicy'));
  });
}

const PROBES = ['livenessProbe', 'readinessProbe', 'startupProbe'] as const;
const PROBE_ACTIONS = ['exec', 'httpGet', 'tcpSocket', 'grpc'] as const;
const HOOK_ACTIONS = ['exec', 'httpGet', 'tcpSocket', 'sleep'] as const;
const SCHEMES = ['HTTP', 'HTTPS'];

function checkProbe(probe: Probe, isReadiness: boolean, field: Field): void {
  exactlyOne(probe, PROBE_ACTIONS, field);
  checkAction(probe, field);
  if (probe.grpc) needPort(probe.grpc.port, field.at('grpc').at('port'));
  notNegative(probe.initialDelaySeconds, field.at('initialDelaySeconds'));
  notNegative(probe.timeoutSeconds, field.at('timeoutSeconds'));
  notNegative(probe.periodSeconds, field.at('periodSeconds'));
  notNegative(probe.failureThreshold, field.at('failureThreshold'));
  const { successThreshold = 1, terminationGracePeriodSeconds: grace } = probe;
  notNegative(successThreshold, field.at('successThreshold'));
  if (!isReadiness && successThreshold > 1) {
    const message = `successThreshold is ${successThreshold}, but only a readiness probe can wait for several successes`;
    field.at('successThreshold').error(message, 'Remove it, or use 1.');
  }
  if (isReadiness)
    forbid(grace !== undefined, field.at('terminationGracePeriodSeconds'), 'in a readiness probe', 'Remove it.');
  else checkRange(grace, 1, Infinity, field.at('terminationGracePeriodSeconds'));
}

function checkHook(hook: LifecycleHandler, pod: PodContext, field: Field): void {
  if (hook.sleep && !supports(field, 'sleepAction')) {
    if (hook.exec || hook.httpGet || hook.tcpSocket) return;
    field.at('sleep').error('sleep needs Kubernetes 1.30', 'Use exec with a sleep command.');
    return;
  }
  exactlyOne(hook, HOOK_ACTIONS, field);
  checkAction(hook, field);
  if (hook.sleep === undefined) return;
  const { seconds = 0 } = hook.sleep;
  const { terminationGracePeriodSeconds: grace = 30 } = pod.spec;
  const at = field.at('sleep').at('seconds');
  checkRange(seconds, supports(field, 'zeroSleep') ? 0 : 1, Infinity, at);
  if (seconds > (grace < 0 ? 1 : grace)) {
    const message = `a sleep of ${seconds} seconds outlasts the pod's grace period of ${grace}`;
    at.error(message, 'Shorten it, or raise terminationGracePeriodSeconds.');
  }
}

function checkAction({ exec, httpGet, tcpSocket }: Probe | LifecycleHandler, field: Field): void {
  if (exec) need(exec.command, field.at('exec').at('command'));
  if (tcpSocket) needPort(tcpSocket.port, field.at('tcpSocket').at('port'));
  if (httpGet === undefined) return;
  const http = field.at('httpGet');
  needPort(httpGet.port, http.at('port'));
  if (httpGet.scheme) checkChoice(httpGet.scheme, SCHEMES, http.at('scheme'));
  each(httpGet.httpHeaders, http.at('httpHeaders'), ({ name = '' }, at) => {
    if (/^[-A-Za-z0-9]+$/.test(name)) return;
    at.at('name').error(`${quote(name)} is not a valid header name`, 'Use letters, digits and "-".');
  });
}
