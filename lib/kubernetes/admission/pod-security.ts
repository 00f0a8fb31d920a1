import type { Container, PodSecurityContext, PodSpec, SecurityContext } from 'kubernetes-types/core/v1';
import { type FieldPath, type StringMap, valueAt } from '../../core/data';
import { type Field, reportNotOneOf } from '../../core/field';
import { quote, suggest } from '../../core/text';
import type { KubeObject } from '../objects';
import { containersAt } from './pod-resources';

export const POD_SECURITY = 'pod-security.kubernetes.io/';
const LEVELS = ['privileged', 'baseline', 'restricted'];
const VERSION = /^(?:latest|v1\.(0|[1-9]\d*))$/;

const CAPABILITIES =
  `AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID
  SYS_CHROOT`.split(/\s+/);
const VOLUMES = 'configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret'.split(' ');
const PROFILES = ['RuntimeDefault', 'Localhost'];
const HANDLERS = ['livenessProbe', 'readinessProbe', 'startupProbe', 'lifecycle.postStart', 'lifecycle.preStop'];
/** By the minor version that first allows them. */
const SYSCTLS: Readonly<Record<number, string>> = {
  0: 'kernel.shm_rmid_forced ip_local_port_range tcp_syncookies ping_group_range ip_unprivileged_port_start',
  27: 'ip_local_reserved_ports',
  29: 'tcp_keepalive_time tcp_fin_timeout tcp_keepalive_intvl tcp_keepalive_probes',
  32: 'tcp_rmem tcp_wmem',
  37: 'tcp_slow_start_after_idle tcp_notsent_lowat',
};

/** The server refuses a Namespace whose labels name no level or no version. */
export function checkPodSecurityLabels(labels: StringMap, field: Field): void {
  const modes = ['enforce', 'audit', 'warn'].map((it) => POD_SECURITY + it);
  const known = modes.flatMap((mode) => [mode, `${mode}-version`]);
  for (const key in labels) {
    if (!key.startsWith(POD_SECURITY) || known.includes(key)) continue;
    field.at(key).warn('Pod Security has no such label, so it has no effect', suggest(key, known));
  }
  for (const mode of modes) {
    const { [mode]: level = 'privileged', [`${mode}-version`]: version = 'latest' } = labels;
    if (!LEVELS.includes(level)) reportNotOneOf(LEVELS, level, field.at(mode));
    if (VERSION.test(version)) continue;
    field.at(`${mode}-version`).error(`${quote(version)} is not a version`, 'Write latest, or one such as v1.33.');
  }
}

/** Checks a pod against the standard that the labels of its namespace enforce. */
export function checkPodSecurity(pod: KubeObject, labels: StringMap, serverMinor: number, root: Field): void {
  const level = labels[`${POD_SECURITY}enforce`];
  if (level !== 'baseline' && level !== 'restricted') return;
  const pinned = VERSION.exec(labels[`${POD_SECURITY}enforce-version`] ?? '')?.[1];
  const standard = new Standard(pod, level, Math.min(Number(pinned ?? serverMinor), serverMinor), root);
  standard.checkBaseline();
  if (level === 'restricted') standard.checkRestricted();
}

class Standard {
  private readonly pod: PodSpec;
  private readonly spec: Field;
  private readonly containers: readonly [Container, Field][];
  /** The pod's, and then each container's. */
  private readonly contexts: readonly [SecurityContext & PodSecurityContext, Field][];
  private readonly isInUserNamespace: boolean;

  constructor(
    private readonly object: KubeObject,
    private readonly level: string,
    private readonly minor: number,
    private readonly root: Field,
  ) {
    this.pod = object.spec as PodSpec;
    this.spec = root.at('spec');
    this.containers = containersAt(this.pod, this.spec);
    const holders = [[this.pod, this.spec] as const, ...this.containers];
    this.contexts = holders.map(([{ securityContext = {} }, field]) => [securityContext, field.at('securityContext')]);
    this.isInUserNamespace = minor >= 35 && this.pod.hostUsers === false;
  }

  checkBaseline(): void {
    const { pod, spec, minor } = this;
    for (const key of ['hostNetwork', 'hostPID', 'hostIPC']) this.allow(pod, spec, [key], [false]);
    pod.volumes?.forEach((volume, index) => {
      const type = Object.keys(volume).find((key) => key !== 'name') ?? 'emptyDir';
      if (this.level === 'baseline' ? type !== 'hostPath' : VOLUMES.includes(type)) return;
      this.refuse(spec.atPath(['volumes', index, type]), `forbids ${type} volumes`, 'Use a claim or an emptyDir.');
    });
    const sysctls = Object.entries(SYSCTLS)
      .flatMap(([since, names]) => (minor >= Number(since) ? names.split(' ') : []))
      .map((name) => (name.includes('.') ? name : `net.ipv4.${name}`));
    pod.securityContext?.sysctls?.forEach((sysctl, index) => {
      this.allow(sysctl, spec.atPath(['securityContext', 'sysctls', index]), ['name'], sysctls);
    });
    const types = [
      'container_t',
      'container_init_t',
      'container_kvm_t',
      ...(minor >= 31 ? ['container_engine_t'] : []),
    ];
    const onlyBinding = this.level === 'restricted' && minor >= 22 && !this.isWindows;
    for (const [context, field] of this.contexts) {
      this.allow(context, field, ['privileged'], [false]);
      this.allow(context, field, ['windowsOptions', 'hostProcess'], [false]);
      this.allow(context, field, ['appArmorProfile', 'type'], PROFILES);
      this.allow(context, field, ['seLinuxOptions', 'type'], types);
      for (const key of ['user', 'role']) this.allow(context, field, ['seLinuxOptions', key], []);
      if (!this.isInUserNamespace || this.level === 'restricted')
        this.allow(context, field, ['procMount'], ['Default']);
      // For Windows the restricted checks pass, and they replace these two.
      if (this.level === 'restricted' && this.isWindows) continue;
      if (minor >= 19) this.allow(context, field, ['seccompProfile', 'type'], PROFILES);
      for (const index of context.capabilities?.add?.keys() ?? []) {
        this.allow(context, field, ['capabilities', 'add', index], onlyBinding ? ['NET_BIND_SERVICE'] : CAPABILITIES);
      }
    }
    for (const [container, field] of this.containers) {
      for (const index of container.ports?.keys() ?? []) this.allow(container, field, ['ports', index, 'hostPort'], []);
      for (const handler of minor >= 34 ? HANDLERS : []) {
        for (const action of ['httpGet', 'tcpSocket'])
          this.allow(container, field, [...handler.split('.'), action, 'host'], []);
      }
    }
    this.checkAnnotations();
  }

  checkRestricted(): void {
    const { minor } = this;
    if (!this.isInUserNamespace) {
      this.require(['runAsNonRoot'], true);
      for (const [context, field] of this.contexts) {
        this.allow(context, field, ['runAsNonRoot'], [true]);
        if (minor >= 23 && context.runAsUser === 0)
          this.refuse(field.at('runAsUser'), 'forbids 0', 'Use another user.');
      }
    }
    if (this.isWindows) return;
    if (minor >= 19) this.require(['seccompProfile', 'type'], 'RuntimeDefault');
    for (const [{ allowPrivilegeEscalation, capabilities }, field] of this.contexts.slice(1)) {
      if (minor >= 8 && allowPrivilegeEscalation !== false) {
        this.refuse(field.at('allowPrivilegeEscalation'), 'requires false', 'Set it to false.');
      }
      if (minor >= 22 && !capabilities?.drop?.includes('ALL')) {
        this.refuse(field.atPath(['capabilities', 'drop']), 'requires "ALL"', 'Set it to ["ALL"].');
      }
    }
  }

  private get isWindows(): boolean {
    return this.minor >= 25 && this.pod.os?.name === 'windows';
  }

  private checkAnnotations(): void {
    for (const [key, value] of Object.entries(this.object.metadata.annotations ?? {})) {
      const isAppArmor = key.startsWith('container.apparmor.security.beta.kubernetes.io/') && value !== '';
      const isSeccomp = this.minor < 19 && /^(container\.)?seccomp\.security\.alpha\.kubernetes\.io\//.test(key);
      if (!(isAppArmor || isSeccomp) || /^(runtime|docker)\/default$|^localhost\//.test(value)) continue;
      this.refuse(
        this.root.atPath(['metadata', 'annotations', key]),
        `forbids ${quote(value)}`,
        'Use runtime/default.',
      );
    }
  }

  /** The field may be absent, or have one of some values. */
  private allow(holder: object, field: Field, path: FieldPath, allowed: readonly unknown[]): void {
    const value = valueAt(holder, path);
    if (value === undefined || allowed.includes(value)) return;
    const hint =
      allowed.length === 0
        ? 'Remove it.'
        : `Remove it, or use ${allowed.length > 1 ? 'one of ' : ''}${allowed.join(', ')}.`;
    this.refuse(field.atPath(path), `forbids ${quote(value)}`, hint);
  }

  /** The pod sets the field, or each of its containers does. */
  private require(path: FieldPath, example: unknown): void {
    const [ofPod, ...ofContainers] = this.contexts.map(([context]) => valueAt(context, path) !== undefined);
    if (ofPod || ofContainers.every(Boolean)) return;
    const hint = `Set it to ${example}, here or in every container.`;
    this.refuse(this.spec.atPath(['securityContext', ...path]), 'requires it', hint);
  }

  private refuse(field: Field, what: string, hint: string): void {
    field.error(`the namespace enforces the ${this.level} Pod Security standard, which ${what}`, hint);
  }
}
