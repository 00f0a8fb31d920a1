import { type DataMap, isMap } from '../../core/data';
import type { Field } from '../../core/field';
import { quote } from '../../core/text';
import type * as core from '../../kubernetes/api-types';
import { DNS_LABEL_RULE, isDnsLabel } from '../../kubernetes/names';
import { buildEnv, buildEnvFrom } from './env';
import { containerDefaults, layer } from './layers';
import type { ExtraContainer, ProbeSettings, WorkloadSettings } from './settings';
import { checkKeys, itemsOf, KEYS, listAt, pullSecrets, reportConflict, reportWrongKind, unlessEmpty } from './shape';
import { buildVolumes } from './volumes';
import type { Workload } from './workload';

const PROBE_HANDLERS = ['httpGet', 'tcpSocket', 'exec', 'grpc'];
const PORT_NAME = /^(?=.{1,15}$)(?=.*[a-z])[a-z0-9]+(?:-[a-z0-9]+)*$/;
const PORT_NAME_RULE = 'Use at most 15 lower-case letters, digits and single inner "-", with at least one letter.';

/** The names of the two ConfigMaps and of the ServiceAccount, where the pod has them. */
type Names = Readonly<Record<'config' | 'files' | 'serviceAccount', string | undefined>>;

export function buildPodSpec(workload: Workload, names: Names, moreMounts: core.VolumeMount[]): core.PodSpec {
  const { settings, root } = workload;
  const [volumes, mounts] = buildVolumes(workload, names.files);
  const main = buildMainContainer(workload, [...mounts, ...moreMounts], names.config);
  const extras = (setting: 'sidecars' | 'initContainers'): core.Container[] =>
    settings[setting]?.map((given, index) =>
      buildExtraContainer(given, containerDefaults(settings), root.at(setting).at(index)),
    ) ?? [];
  const sidecars = extras('sidecars');
  const initContainers = extras('initContainers');

  const further = settings.pod ?? {};
  const field = root.at('pod');
  if (names.serviceAccount && further.serviceAccountName) {
    reportConflict('serviceAccount', field.at('serviceAccountName'));
  }
  if (initContainers.length > 0 && further.initContainers) reportConflict('initContainers', field.at('initContainers'));
  const pod: core.PodSpec = {
    serviceAccountName: names.serviceAccount ?? further.serviceAccountName,
    automountServiceAccountToken: undefined,
    securityContext: undefined,
    imagePullSecrets: undefined,
    initContainers: unlessEmpty(initContainers),
    containers: [main, ...sidecars],
    volumes: undefined,
  };
  Object.assign(pod, further);
  pod.imagePullSecrets = pullSecrets(further.imagePullSecrets, field);
  pod.volumes = unlessEmpty(volumes);

  const taken = new Set<string>();
  const check = (container: core.Container, own: Field): void => {
    checkContainer(container, pod, own, field);
    if (taken.has(container.name)) {
      own.at('name').error(`a second container is named ${quote(container.name)}`, 'Give each container its own name.');
    }
    taken.add(container.name);
  };
  check(main, root.at('container'));
  for (const [index, container] of sidecars.entries()) check(container, root.at('sidecars').at(index));
  for (const [index, container] of initContainers.entries()) check(container, root.at('initContainers').at(index));
  return pod;
}

/** `configMap` names the ConfigMap of the `config` setting. */
function buildMainContainer(workload: Workload, mounts: core.VolumeMount[], configMap?: string): core.Container {
  const { settings, ports, root } = workload;
  const further = (settings.container ?? {}) as Partial<core.Container>;
  const envFrom = buildEnvFrom(settings.envFrom, root.at('envFrom'));
  if (configMap !== undefined) envFrom.push({ configMapRef: { name: configMap } });
  const volumeMounts = [...listAt(further.volumeMounts, root.at('container').at('volumeMounts')), ...mounts];
  const probe = (kind: keyof ProbeSettings): core.Probe | undefined =>
    buildProbe(settings.probes?.[kind], ports[0] ?? further.ports?.[0], root.at('probes').at(kind));
  const container: DataMap = {
    name: further.name ?? 'main',
    image: settings.image,
    command: settings.command,
    args: settings.args,
    ports: unlessEmpty(ports),
    env: settings.env && unlessEmpty(buildEnv(settings.env, root.at('env'))),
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
    else reportConflict(key.replace(/(.*)Probe/, 'probes.$1'), root.at('container').at(key));
  }
  return container as unknown as core.Container;
}

function buildProbe(probe: unknown, port: core.ContainerPort | undefined, field: Field): core.Probe | undefined {
  if (probe === undefined) return undefined;
  if (typeof probe === 'string') {
    if (!probe.startsWith('/')) field.error(`${quote(probe)} is not an HTTP path`, 'Start it with "/".');
    if (port && (port.protocol ?? 'TCP') === 'TCP') return { httpGet: { path: probe, port: port.containerPort } };
    field.error('a path needs a TCP port as the first port', 'Set "port", or give a Kubernetes probe.');
    return undefined;
  }
  if (!isMap(probe)) {
    reportWrongKind(probe, 'an HTTP path or a Kubernetes probe', field);
    return undefined;
  }
  checkKeys(probe, KEYS.probe, field);
  const [first, second] = PROBE_HANDLERS.filter((handler) => handler in probe);
  if (first === undefined) field.error('the probe checks nothing', `Add one of: ${PROBE_HANDLERS.join(', ')}.`);
  else if (second !== undefined) reportConflict(first, field.at(second));
  return probe;
}

/** A sidecar or an init container. */
function buildExtraContainer(given: ExtraContainer, defaults: DataMap, field: Field): core.Container {
  const { name, image, ...rest } = layer(defaults, given) as ExtraContainer;
  checkKeys(rest, KEYS.container, field);
  if (!image) field.at('image').error('there is no image', 'Give every container an image.');
  return {
    name,
    image,
    ...rest,
    env: isMap(rest.env) ? unlessEmpty(buildEnv(rest.env, field.at('env'))) : rest.env,
    envFrom: rest.envFrom && buildEnvFrom(rest.envFrom, field.at('envFrom')),
  } as core.Container;
}

/** Finds what would keep a container from starting, above all a setting that a safe default contradicts. */
function checkContainer(container: core.Container, pod: core.PodSpec, field: Field, podField: Field): void {
  const { name, securityContext: own } = container;
  if (!isDnsLabel(name)) field.at('name').error(`${quote(name)} is not a valid container name`, DNS_LABEL_RULE);
  const shared = pod.securityContext;
  if ((own?.runAsUser ?? shared?.runAsUser) === 0 && (own?.runAsNonRoot ?? shared?.runAsNonRoot)) {
    const message = `user 0 contradicts runAsNonRoot, so the container ${quote(name)} would never start`;
    const owner = own?.runAsUser === 0 ? field : podField;
    owner.at('securityContext').at('runAsUser').error(message, 'Set runAsNonRoot: false beside it.');
  }
  if (own?.privileged && own.allowPrivilegeEscalation === false) {
    const hint = 'Set allowPrivilegeEscalation: null beside it.';
    field.at('securityContext').at('privileged').error('contradicts allowPrivilegeEscalation: false', hint);
  }
  const mounts = listAt(container.volumeMounts, field.at('volumeMounts'));
  mounts.forEach(({ mountPath }, index) => {
    if (mounts.findIndex((other) => other.mountPath === mountPath) === index) return;
    field.at('volumeMounts').error(`${quote(mountPath)} is mounted twice`, 'Give each mount its own path.');
  });
}

/** The main container's ports, from `port` or from either form of `ports`. */
export function buildPorts({ port, ports }: WorkloadSettings, root: Field): core.ContainerPort[] {
  if (port !== undefined) {
    if (ports !== undefined) reportConflict('port', root.at('ports'));
    checkNumber(port, root.at('port'));
    return [{ containerPort: port }];
  }
  const built: core.ContainerPort[] = [];
  for (const [field, item, name] of itemsOf(ports, root.at('ports'))) {
    const next = { name, ...(isMap(item) ? item : { containerPort: item }) } as core.ContainerPort;
    checkKeys(next, KEYS.port, field);
    checkNumber(next.containerPort, field);
    if (next.name !== undefined && !PORT_NAME.test(next.name)) {
      field.error(`${quote(next.name)} is not a valid port name`, PORT_NAME_RULE);
    }
    if (built.some((other) => clash(other, next))) {
      field.error('repeats an earlier port', 'Give each port its own name, and its own number or protocol.');
    }
    built.push(next);
  }
  return built;
}

function clash(a: core.ContainerPort, b: core.ContainerPort): boolean {
  if (a.name !== undefined && a.name === b.name) return true;
  return a.containerPort === b.containerPort && (a.protocol ?? 'TCP') === (b.protocol ?? 'TCP');
}

function checkNumber(port: number, field: Field): void {
  if (Number.isInteger(port) && port >= 1 && port <= 65535) return;
  field.error(`${quote(port)} is not a port number`, 'Give a whole number from 1 to 65535.');
}
