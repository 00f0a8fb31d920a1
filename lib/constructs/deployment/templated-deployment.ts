import { type ApiObject, Chart } from 'cdk8s';
import type * as plus from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import type { DeploymentSpec } from 'kubernetes-types/apps/v1';
import { isMap } from '../../core/data';
import { failOnErrors } from '../../core/errors';
import { Field } from '../../core/field';
import type { Problem } from '../../core/problem';
import { quote } from '../../core/text';
import { isDnsSubdomain, toNamePart } from '../../kubernetes/names';
import type { KubeObject } from '../../kubernetes/objects';
import { InstanceChart } from '../instance-chart';
import { PlainObject } from '../plain-object';
import { buildAutoscaler, buildDisruptionBudget, buildIngress, buildService, buildServiceAccount } from './companions';
import { MarkedDeployment, SelfStampingDeployment } from './config-hash';
import { buildConfig } from './env';
import { buildPodSpec } from './pod';
import { mergeSettings, type TemplatedDeploymentProps } from './settings';
import { checkShape, reportConflict, reportWrongKind } from './shape';
import { buildFiles } from './volumes';
import { Workload } from './workload';

/** Which construct has each Deployment name, in charts that no fleet checks. */
const ownersByChart = new WeakMap<Chart, Map<string, Construct>>();

/** A Deployment and the objects around it, from a template of settings that the props override. */
export class TemplatedDeployment
  extends Construct
  implements plus.IPodSelector, plus.INetworkPolicyPeer, plus.IScalable
{
  readonly name: string;
  readonly namespace: string | undefined;
  /** The Deployment, for `addJsonPatch` and `metadata`. */
  readonly apiObject: ApiObject;
  /** The Service, if there is one. */
  readonly service: ApiObject | undefined;
  /** The ServiceAccount that the pods run as, if one is set. */
  readonly serviceAccountName: string | undefined;
  private readonly spec: DeploymentSpec;
  private isAutoscaled = false;

  constructor(scope: Construct, id: string, props: TemplatedDeploymentProps) {
    super(scope, id);
    const instance = InstanceChart.find(scope);
    const settings = mergeSettings(props ?? {});
    this.name = settings.name ?? instance?.nameFor(this) ?? (isDnsSubdomain(id) ? id : toNamePart(id));
    this.namespace = settings.namespace ?? Chart.of(this).namespace;
    const problems: Problem[] = [];
    // One instance may have several Deployments, so each problem names its own.
    const root = Field.into(problems, () => ({
      object: ['Deployment', this.namespace, this.name].filter((part) => part !== undefined).join('/'),
    }));
    const template = props?.template;
    if (template != null && !isMap(template)) reportWrongKind(template, 'a map of settings', root.at('template'));
    checkShape(settings, root);
    failOnErrors(problems);

    const manifests = buildManifests(new Workload(this.name, settings, props, root));
    if (!instance && root.isValid) claimName(this, root);
    failOnErrors(problems);

    const Restarting = instance ? MarkedDeployment : SelfStampingDeployment;
    const Deployment = settings.restartOnConfigChange === false ? PlainObject : Restarting;
    for (const childId in manifests) {
      const manifest = manifests[childId];
      if (manifest) new (childId === 'Resource' ? Deployment : PlainObject)(this, childId, manifest);
    }
    this.apiObject = this.node.findChild('Resource') as ApiObject;
    this.service = this.node.tryFindChild('Service') as ApiObject | undefined;
    this.spec = manifests.Resource.spec;
    this.serviceAccountName = this.spec.template.spec?.serviceAccountName;
    if (manifests.Autoscaler) this.markHasAutoscaler();
  }

  get hasAutoscaler(): boolean {
    return this.isAutoscaled;
  }

  /** Leaves `replicas` to an autoscaler. Call it yourself for one that is not from cdk8s-plus, such as KEDA's. */
  markHasAutoscaler(): void {
    this.isAutoscaled = true;
    this.spec.replicas = undefined;
  }

  /** For a cdk8s-plus `HorizontalPodAutoscaler`. */
  toScalingTarget(): plus.ScalingTarget {
    return { apiVersion: 'apps/v1', kind: 'Deployment', name: this.name, containers: this.containers };
  }

  /** For a cdk8s-plus `Service` or `NetworkPolicy`. */
  toPodSelectorConfig(): plus.PodSelectorConfig {
    const labelSelector = { isEmpty: (): boolean => false, _toKube: (): unknown => this.spec.selector };
    return {
      labelSelector: labelSelector as unknown as plus.LabelSelector,
      namespaces: this.namespace === undefined ? undefined : { names: [this.namespace] },
    };
  }

  /** For the rules of a cdk8s-plus `NetworkPolicy`. */
  toNetworkPolicyPeerConfig(): plus.NetworkPolicyPeerConfig {
    return { podSelector: this.toPodSelectorConfig() };
  }

  toPodSelector(): plus.IPodSelector {
    return this;
  }

  /** The fields that cdk8s-plus reads. Its `connections.allowTo` opens every port if this property is missing. */
  private get containers(): plus.Container[] {
    const containers = this.spec.template.spec?.containers ?? [];
    return containers.map(({ name, ports = [], resources: { requests, limits } = {} }) => ({
      name,
      ports: ports.map((port) => ({ number: port.containerPort, name: port.name, protocol: port.protocol })),
      resources: {
        cpu: { request: requests?.cpu, limit: limits?.cpu },
        memory: { request: requests?.memory, limit: limits?.memory },
      },
    })) as unknown as plus.Container[];
  }
}

function claimName(deployment: TemplatedDeployment, root: Field): void {
  const { name, namespace } = deployment;
  const chart = Chart.of(deployment);
  const owners = ownersByChart.get(chart) ?? new Map<string, Construct>();
  ownersByChart.set(chart, owners);
  const key = `${namespace ?? ''}/${name}`;
  const owner = owners.get(key);
  if (owner && owner.node.scope?.node.tryFindChild(owner.node.id) === owner) {
    const message = `${owner.node.path} and ${deployment.node.path} are both named ${quote(name)}`;
    root.at('name').error(message, 'Give one of them another "name" or "namespace".');
  } else owners.set(key, deployment);
}

/** One construct's objects as plain data, by construct id, in order: what the pods need comes before the Deployment. */
interface Manifests {
  readonly Resource: KubeObject & { readonly spec: DeploymentSpec };
  readonly [id: string]: KubeObject | undefined;
}

function buildManifests(workload: Workload): Manifests {
  const { name, settings, root } = workload;
  const data = buildConfig(settings.config, root.at('config'));
  const files = buildFiles(settings.files, root.at('files'));
  const Config = data && workload.configMap('-config', data);
  const Files = files && workload.configMap('-files', files.data, files.binaryData);
  const account = buildServiceAccount(workload);
  const names = { config: Config?.metadata.name, files: Files?.metadata.name, serviceAccount: account.name };
  const { namespace, labels, annotations, replicas, strategy, podAnnotations } = settings;
  if (strategy?.type === 'Recreate' && strategy.rollingUpdate) {
    reportConflict('type: Recreate', root.at('strategy').at('rollingUpdate'));
  }
  const spec: DeploymentSpec = {
    replicas,
    strategy,
    selector: workload.selector,
    template: {
      metadata: { labels: workload.podLabels, annotations: podAnnotations },
      spec: buildPodSpec(workload, names, files?.mounts ?? []),
    },
  };
  // Not a spread, which makes the literal around it several times slower.
  if (settings.spec) Object.assign(spec, settings.spec);
  const Service = buildService(workload);
  return {
    ServiceAccount: account.object,
    Config,
    Files,
    Resource: { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name, namespace, labels, annotations }, spec },
    Service,
    Ingress: buildIngress(workload, Service),
    Autoscaler: buildAutoscaler(workload),
    DisruptionBudget: buildDisruptionBudget(workload),
  };
}
