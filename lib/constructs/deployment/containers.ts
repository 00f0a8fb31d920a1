import type * as core from 'kubernetes-types/core/v1';
import type { ContainerPort } from 'kubernetes-types/core/v1';
import { type DataMap, type FieldPath, isMap } from '../../core/data';
import { quote } from '../../core/text';
import { DNS_LABEL_RULE, isDnsLabel } from '../../kubernetes/names';
import { buildEnv, buildEnvFrom } from './env';
import { type DeploymentSettings, type ExtraContainer, layer, type ProbeSettings } from './settings';
import { type Faults, itemsOf, KEYS, listAt, unlessEmpty } from './shape';

const PROBE_HANDLERS = ['httpGet', 'tcpSocket', 'exec', 'grpc'];

/** What other settings add to the main container. */
interface MainContainerParts {
  readonly ports: core.ContainerPort[];
  readonly mounts: readonly core.VolumeMount[];
  readonly configMap: string | undefined;
}

export function buildMainContainer(
  settings: DeploymentSettings,
  { ports, mounts, configMap }: MainContainerParts,
  faults: Faults,
): core.Container {
  const further = (settings.container ?? {}) as Partial<core.Container>;
  const envFrom = buildEnvFrom(settings.envFrom, ['envFrom'], faults);
  if (configMap !== undefined) envFrom.push({ configMapRef: { name: configMap } });
  const volumeMounts = [...listAt(further.volumeMounts, ['container', 'volumeMounts'], faults), ...mounts];
  const probe = (kind: keyof ProbeSettings): core.Probe | undefined =>
    buildProbe(settings.probes?.[kind], kind, ports[0] ?? further.ports?.[0], faults);
  const container: DataMap = {
    name: further.name ?? 'main',
    image: settings.image,
    command: settings.command,
    args: settings.args,
    ports: unlessEmpty(ports),
    env: settings.env && unlessEmpty(buildEnv(settings.env, ['env'], faults)),
    envFrom: unlessEmpty(envFrom),
    resources: settings.resources,
    readinessProbe: probe('readiness'),
    livenessProbe: probe('liveness'),
    startupProbe: probe('startup'),
    volumeMounts: unlessEmpty(volumeMounts),
    securityContext: undefined,
  };
  for (const key in further) {
    if (key === 'name' || key === 'volumeMounts') continue;
    if (container[key] === undefined) container[key] = further[key as keyof core.Container];
    else faults.addConflict(['container', key], key.replace(/(.*)Probe/, 'probes.$1'));
  }
  return container as unknown as core.Container;
}

function buildProbe(
  probe: string | core.Probe | undefined,
  kind: string,
  port: core.ContainerPort | undefined,
  faults: Faults,
): core.Probe | undefined {
  if (probe === undefined) return undefined;
  const path = ['probes', kind];
  if (typeof probe === 'string') {
    if (!probe.startsWith('/')) faults.add(path, `${quote(probe)} is not an HTTP path`, 'Start it with "/".');
    if (port && (port.protocol ?? 'TCP') === 'TCP') return { httpGet: { path: probe, port: port.containerPort } };
    faults.add(path, 'a path needs a TCP port as the first port', 'Set "port", or give a Kubernetes probe.');
    return undefined;
  }
  if (!isMap(probe)) {
    faults.addWrongKind(path, probe, 'an HTTP path or a Kubernetes probe');
    return undefined;
  }
  faults.checkKeys(path, probe, KEYS.probe);
  const [first, second] = PROBE_HANDLERS.filter((handler) => handler in probe);
  if (first === undefined) faults.add(path, 'the probe checks nothing', `Add one of: ${PROBE_HANDLERS.join(', ')}.`);
  else if (second !== undefined) faults.addConflict([...path, second], first);
  return probe;
}

/** A sidecar or an init container. */
export function buildExtraContainer(
  given: ExtraContainer,
  defaults: DataMap,
  path: FieldPath,
  faults: Faults,
): core.Container {
  const { name, image, ...rest } = layer(defaults, given) as ExtraContainer;
  faults.checkKeys(path, rest, KEYS.container);
  if (!image) faults.add([...path, 'image'], 'there is no image', 'Give every container an image.');
  return {
    name,
    image,
    ...rest,
    env: isMap(rest.env) ? unlessEmpty(buildEnv(rest.env, [...path, 'env'], faults)) : rest.env,
    envFrom: rest.envFrom && buildEnvFrom(rest.envFrom, [...path, 'envFrom'], faults),
  } as core.Container;
}

/** Finds what would keep a container from starting, above all a setting that a safe default contradicts. */
export function checkContainer(container: core.Container, pod: core.PodSpec, path: FieldPath, faults: Faults): void {
  const { name, securityContext: own } = container;
  if (!isDnsLabel(name)) faults.add([...path, 'name'], `${quote(name)} is not a legal container name`, DNS_LABEL_RULE);
  const shared = pod.securityContext;
  if ((own?.runAsUser ?? shared?.runAsUser) === 0 && (own?.runAsNonRoot ?? shared?.runAsNonRoot)) {
    faults.add(
      [...(own?.runAsUser === 0 ? path : ['pod']), 'securityContext', 'runAsUser'],
      `user 0 contradicts runAsNonRoot, so the container ${quote(name)} would never start`,
      'Set runAsNonRoot: false beside it.',
    );
  }
  if (own?.privileged && own.allowPrivilegeEscalation === false) {
    faults.add(
      [...path, 'securityContext', 'privileged'],
      'contradicts allowPrivilegeEscalation: false',
      'Set allowPrivilegeEscalation: null beside it.',
    );
  }
  const mounts = listAt(container.volumeMounts, [...path, 'volumeMounts'], faults);
  mounts.forEach(({ mountPath }, index) => {
    if (mounts.findIndex((other) => other.mountPath === mountPath) === index) return;
    faults.add([...path, 'volumeMounts'], `${quote(mountPath)} is mounted twice`, 'Give each mount its own path.');
  });
}

const PORT_NAME = /^(?=.{1,15}$)(?=.*[a-z])[a-z0-9]+(?:-[a-z0-9]+)*$/;
const PORT_NAME_RULE = 'Use at most 15 lower-case letters, digits and single inner "-", with at least one letter.';

/** The main container's ports, from `port` or from either form of `ports`. */
export function buildPorts({ port, ports }: DeploymentSettings, faults: Faults): ContainerPort[] {
  if (port !== undefined) {
    if (ports !== undefined) faults.addConflict(['ports'], 'port');
    checkNumber(port, ['port'], faults);
    return [{ containerPort: port }];
  }
  const built: ContainerPort[] = [];
  for (const [path, item, name] of itemsOf('ports', ports)) {
    const next = { name, ...(isMap(item) ? item : { containerPort: item }) } as ContainerPort;
    faults.checkKeys(path, next, KEYS.port);
    checkNumber(next.containerPort, path, faults);
    if (next.name !== undefined && !PORT_NAME.test(next.name)) {
      faults.add(path, `${quote(next.name)} is not a legal port name`, PORT_NAME_RULE);
    }
    if (built.some((other) => clash(other, next))) {
      faults.add(path, 'repeats an earlier port', 'Give each port its own name, and its own number or protocol.');
    }
    built.push(next);
  }
  return built;
}

function clash(a: ContainerPort, b: ContainerPort): boolean {
  if (a.name !== undefined && a.name === b.name) return true;
  return a.containerPort === b.containerPort && (a.protocol ?? 'TCP') === (b.protocol ?? 'TCP');
}

function checkNumber(port: number, path: FieldPath, faults: Faults): void {
  if (Number.isInteger(port) && port >= 1 && port <= 65535) return;
  faults.add(path, `${quote(port)} is not a port number`, 'Give a whole number from 1 to 65535.');
}
