import { type ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import type { LabelSelector } from 'kubernetes-types/meta/v1';
import { isMap } from '../../core/data';
import { fail, failOnErrors } from '../../core/errors';
import { Field } from '../../core/field';
import type { Problem } from '../../core/problem';
import { quote } from '../../core/text';
import type { PodSpec } from '../../kubernetes/api-types';
import { isDnsSubdomain, toNamePart } from '../../kubernetes/names';
import type { KubeObject } from '../../kubernetes/objects';
import { InstanceChart } from '../instance-chart';
import { missingValueIn } from '../missing-values';
import { PlainObject } from '../plain-object';
import { type PodSelectorConfig, toContainers, toPodSelectorConfig } from './cdk8s-plus';
import { buildServiceAccount } from './companions';
import { StandaloneWorkloadObject, WorkloadObject } from './config-hash';
import { buildConfig } from './env';
import { mergeSettings, type WorkloadProps } from './layers';
import { buildPodSpec } from './pod';
import { ServiceObject } from './service-object';
import { checkShape, reportWrongKind } from './shape';
import { buildFiles } from './volumes';
import { Workload, type WorkloadKind } from './workload';

/** Which construct has each workload's kind and name, in charts that no fleet checks. */
const ownersByChart = new WeakMap<Chart, Map<string, Construct>>();

/** What `TemplatedDeployment`, `TemplatedStatefulSet`, `TemplatedCronJob` and `TemplatedJob` have in common. */
export abstract class TemplatedWorkload extends Construct {
  readonly name: string;
  readonly namespace: string | undefined;
  /** The workload's own object, for `addJsonPatch` and `metadata`. */
  readonly apiObject: ApiObject;
  /** The main container's first port, if it has one. */
  readonly port: number | undefined;
  /** Picks the pods. Its `matchLabels` are what a Service takes. */
  readonly selector: LabelSelector;
  /** The ServiceAccount that the pods run as, if one is set. */
  readonly serviceAccountName: string | undefined;
  /** @internal */
  protected readonly manifests: Manifests;
  private readonly pod: PodSpec;

  /** @internal */
  protected constructor(scope: Construct, id: string, props: WorkloadProps, kind: WorkloadKind) {
    super(scope, id);
    const instance = InstanceChart.find(scope);
    const settings = mergeSettings(props ?? {});
    this.name = settings.name ?? instance?.nameFor(this) ?? (isDnsSubdomain(id) ? id : toNamePart(id));
    this.namespace = settings.namespace ?? Chart.of(this).namespace ?? instance?.namespace;
    const problems: Problem[] = [];
    // One instance may have several workloads, so each problem names its own.
    const root = Field.into(problems, () => ({
      object: [kind.kind, this.namespace, this.name].filter((part) => part !== undefined).join('/'),
    }));
    const template = props?.template;
    if (template != null && !isMap(template)) reportWrongKind(template, 'a map of settings', root.at('template'));
    checkShape(settings, kind.shapes, root);
    failOnErrors(problems);

    const workload = new Workload(kind, this.name, settings, props, root);
    const { manifests, pod } = buildManifests(workload, kind);
    if (!instance && root.isValid) claimName(this, kind.kind, root);
    failOnErrors(problems);

    const Main = instance ? WorkloadObject : StandaloneWorkloadObject;
    for (const childId in manifests) {
      const manifest = manifests[childId];
      if (manifest === undefined) continue;
      if (childId === 'Resource') new Main(this, childId, manifest, settings.restartOnConfigChange !== false);
      else new (manifest.kind === 'Service' ? ServiceObject : PlainObject)(this, childId, manifest);
    }
    // In a fleet this waits for the patches, which may give the host.
    if (!instance && manifests.Ingress) {
      const missing = missingValueIn(this.node.findChild('Ingress') as ApiObject, manifests.Ingress);
      if (missing !== undefined) failOnErrors([missing]);
    }
    this.apiObject = this.node.findChild('Resource') as ApiObject;
    this.manifests = manifests;
    this.pod = pod;
    this.port = pod.containers[0]?.ports?.[0]?.containerPort;
    this.selector = workload.selector;
    this.serviceAccountName = pod.serviceAccountName;
  }

  /** For a cdk8s-plus `Service` or `NetworkPolicy`. */
  toPodSelectorConfig(): PodSelectorConfig {
    return toPodSelectorConfig(this.selector, this.namespace);
  }

  /** For the rules of a cdk8s-plus `NetworkPolicy`. */
  toNetworkPolicyPeerConfig(): { readonly podSelector: PodSelectorConfig } {
    return { podSelector: this.toPodSelectorConfig() };
  }

  toPodSelector(): this {
    return this;
  }

  /** For `bind` of a cdk8s-plus `Role`, and for grants. They go to the pods' ServiceAccount. */
  toSubjectConfiguration(): { readonly kind: string; readonly name: string; readonly namespace?: string } {
    const { serviceAccountName: name, namespace } = this;
    if (name === undefined) {
      fail(`${quote(this.name)} has no ServiceAccount to give a role to`, {
        hint: 'Set serviceAccount: true, and pod: { automountServiceAccountToken: true }.',
      });
    }
    return { kind: 'ServiceAccount', name, namespace };
  }

  /** cdk8s-plus reads this. Its `connections.allowTo` opens every port if the property is missing. */
  protected get containers(): never[] {
    return toContainers(this.pod);
  }
}

function claimName(workload: TemplatedWorkload, kind: string, root: Field): void {
  const { name, namespace } = workload;
  const chart = Chart.of(workload);
  const owners = ownersByChart.get(chart) ?? new Map<string, Construct>();
  ownersByChart.set(chart, owners);
  const key = `${kind}/${namespace ?? ''}/${name}`;
  const owner = owners.get(key);
  if (owner && owner.node.scope?.node.tryFindChild(owner.node.id) === owner) {
    const message = `${owner.node.path} and ${workload.node.path} are both named ${quote(name)}`;
    root.at('name').error(message, 'Give one of them another "name" or "namespace".');
  } else owners.set(key, workload);
}

/** One construct's objects as plain data, by construct id, in order: what the pods need comes before the workload. */
interface Manifests {
  readonly Resource: KubeObject;
  readonly [id: string]: KubeObject | undefined;
}

function buildManifests(workload: Workload, kind: WorkloadKind): { manifests: Manifests; pod: PodSpec } {
  const { name, settings, root } = workload;
  const data = buildConfig(settings.config, root.at('config'));
  const files = buildFiles(settings.files, root.at('files'));
  const Config = data && workload.configMap('-config', data);
  const Files = files && workload.configMap('-files', files.data, files.binaryData);
  const account = buildServiceAccount(workload);
  const names = { config: Config?.metadata.name, files: Files?.metadata.name, serviceAccount: account.name };
  const { namespace, labels, annotations, podAnnotations } = settings;
  const pod = buildPodSpec(workload, names, [...(kind.mounts?.(workload) ?? []), ...(files?.mounts ?? [])]);
  const spec = kind.spec(workload, {
    metadata: { labels: workload.podLabels, annotations: podAnnotations },
    spec: pod,
  });
  const metadata = { name, namespace, labels, annotations };
  const Resource = { apiVersion: kind.apiVersion, kind: kind.kind, metadata, spec };
  const manifests = { ServiceAccount: account.object, Config, Files, Resource };
  return { manifests: Object.assign(manifests, kind.companions?.(workload)), pod };
}
