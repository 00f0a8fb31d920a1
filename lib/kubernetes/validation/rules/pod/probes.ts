import type { Container, LifecycleHandler, Probe } from 'kubernetes-types/core/v1';
import { quote } from '../../../../core/text';
import type { Field } from '../../field';
import { checkChoice, checkRange, each, need } from '../kinds/values';
import { type PodContext, SINCE } from './types';
import { exactlyOne, forbid, notNegative, portNumberOrName } from './values';

export const PROBES = ['livenessProbe', 'readinessProbe', 'startupProbe'] as const;
const PROBE_ACTIONS = ['exec', 'httpGet', 'tcpSocket', 'grpc'] as const;
const HOOK_ACTIONS = ['exec', 'httpGet', 'tcpSocket', 'sleep'] as const;
const SCHEMES = ['HTTP', 'HTTPS'];

export function checkProbesAndHooks(container: Container, pod: PodContext, field: Field): void {
  const { livenessProbe, readinessProbe, startupProbe, lifecycle } = container;
  if (livenessProbe) checkProbe(livenessProbe, false, field.at('livenessProbe'));
  if (readinessProbe) checkProbe(readinessProbe, true, field.at('readinessProbe'));
  if (startupProbe) checkProbe(startupProbe, false, field.at('startupProbe'));
  if (lifecycle?.postStart) checkHook(lifecycle.postStart, pod, field.at('lifecycle').at('postStart'));
  if (lifecycle?.preStop) checkHook(lifecycle.preStop, pod, field.at('lifecycle').at('preStop'));
}

function checkProbe(probe: Probe, isReadiness: boolean, field: Field): void {
  exactlyOne(probe, PROBE_ACTIONS, field);
  checkAction(probe, field);
  if (probe.grpc) portNumberOrName(probe.grpc.port, field.at('grpc').at('port'));
  notNegative(probe.initialDelaySeconds, field.at('initialDelaySeconds'));
  notNegative(probe.timeoutSeconds, field.at('timeoutSeconds'));
  notNegative(probe.periodSeconds, field.at('periodSeconds'));
  notNegative(probe.failureThreshold, field.at('failureThreshold'));
  const { successThreshold = 1, terminationGracePeriodSeconds: grace } = probe;
  notNegative(successThreshold, field.at('successThreshold'));
  if (!isReadiness && successThreshold > 1) {
    const message = `successThreshold is ${successThreshold}, but only a readiness probe can wait for several successes`;
    field.at('successThreshold').refuse(message, 'Remove it, or use 1.');
  }
  if (isReadiness) forbid(grace, field.at('terminationGracePeriodSeconds'), 'in a readiness probe');
  else checkRange(grace, 1, Infinity, field.at('terminationGracePeriodSeconds'));
}

function checkHook(hook: LifecycleHandler, pod: PodContext, field: Field): void {
  if (hook.sleep && field.minor < SINCE.sleepAction) {
    if (hook.exec || hook.httpGet || hook.tcpSocket) return;
    field.at('sleep').refuse('sleep needs Kubernetes 1.30', 'Use exec with a sleep command.');
    return;
  }
  exactlyOne(hook, HOOK_ACTIONS, field);
  checkAction(hook, field);
  if (hook.sleep === undefined) return;
  const { seconds = 0 } = hook.sleep;
  const { terminationGracePeriodSeconds: grace = 30 } = pod.spec;
  const at = field.at('sleep').at('seconds');
  checkRange(seconds, field.minor >= SINCE.zeroSleep ? 0 : 1, Infinity, at);
  if (seconds > (grace < 0 ? 1 : grace)) {
    const message = `a sleep of ${seconds} seconds outlasts the pod's grace period of ${grace}`;
    at.refuse(message, 'Shorten it, or raise terminationGracePeriodSeconds.');
  }
}

function checkAction({ exec, httpGet, tcpSocket }: Probe | LifecycleHandler, field: Field): void {
  if (exec) need(exec.command, field.at('exec').at('command'));
  if (tcpSocket) portNumberOrName(tcpSocket.port, field.at('tcpSocket').at('port'));
  if (httpGet === undefined) return;
  const http = field.at('httpGet');
  portNumberOrName(httpGet.port, http.at('port'));
  if (httpGet.scheme) checkChoice(httpGet.scheme, SCHEMES, http.at('scheme'));
  each(httpGet.httpHeaders, http.at('httpHeaders'), ({ name = '' }, at) => {
    if (/^[-A-Za-z0-9]+$/.test(name)) return;
    at.at('name').refuse(`${quote(name)} is not a legal header name`, 'Use letters, digits and "-".');
  });
}
