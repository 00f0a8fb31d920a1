import { type ApiObject, Chart } from 'cdk8s';
import type * as plus from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import type { DeploymentSpec } from 'kubernetes-types/apps/v1';
import { isMap } from '../../core/data';
import { quote } from '../../core/text';
import { isDnsSubdomain, toNamePart } from '../../kubernetes/names';
import { InstanceChart } from '../instance-chart';
import { PlainObject } from '../plain-object';
import { MarkedDeployment, SelfStampingDeployment } from './deployment-object';
import { Faults } from './faults';
import { Identity } from './identity';
import { mergeSettings } from './layers';
import { buildManifests, type Manifests } from './manifests';
import type { TemplatedDeploymentProps } from './settings';
import { checkShape } from './shape';

/** Which construct has each Deployment name, in charts that no fleet checks. */
const ownersByChart = new WeakMap<Chart, Map<string, Construct>>();

/** A Deployment and the objects around it, from a template of settings with the props laid over it. */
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
    const faults = new Faults();
    const { template } = props ?? {};
    if (template != null && !isMap(template)) faults.addWrongKind(['template'], template, 'a map of settings');
    const settings = mergeSettings(props ?? {});
    this.name = settings.name ?? instance?.nameFor(this) ?? (isDnsSubdomain(id) ? id : toNamePart(id));
    this.namespace = settings.namespace ?? Chart.of(this).namespace;
    checkShape(settings, faults);
    faults.throwIfAny(this.name, this.namespace);

    const manifests = buildManifests(settings, new Identity(this.name, settings, props, faults), faults);
    faults.throwIfAny(this.name, this.namespace);
    if (!instance) claimName(this, faults);

    const Restarting = instance ? MarkedDeployment : SelfStampingDeployment;
    const Deployment = settings.restartOnConfigChange === false ? PlainObject : Restarting;
    for (const childId in manifests) {
      const manifest = manifests[childId as keyof Manifests];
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

  /** As much as cdk8s-plus reads. Its `connections.allowTo` looks for this name, and without it opens every port. */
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

function claimName(deployment: TemplatedDeployment, faults: Faults): void {
  const { name, namespace } = deployment;
  const chart = Chart.of(deployment);
  const owners = ownersByChart.get(chart) ?? new Map<string, Construct>();
  ownersByChart.set(chart, owners);
  const key = `${namespace ?? ''}/${name}`;
  const owner = owners.get(key);
  if (owner && owner.node.scope?.node.tryFindChild(owner.node.id) === owner) {
    const message = `${owner.node.path} and ${deployment.node.path} are both named ${quote(name)}`;
    faults.add(['name'], message, 'Give one of them another "name" or "namespace".');
    faults.throwIfAny(name, namespace);
  }
  owners.set(key, deployment);
}
