import { ApiObject, type Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import type { KubeMetadata, KubeObject } from '../../kubernetes/objects';
import { PlainObject } from '../plain-object';
import { RESTARTS_ON_CONFIG_CHANGE, stampConfigHashFrom } from './config-hash';

/** A chart's ConfigMaps, rendered once for all of its Deployments. */
interface ConfigIndex {
  readonly configMaps: Map<string, KubeObject>;
  /** Each Deployment may use the index once. One that comes back is part of a later synth. */
  readonly unserved: Set<Construct>;
}

const indexes = new WeakMap<Chart, ConfigIndex>();

/** A Deployment whose pods follow their ConfigMaps. A fleet stamps it with their hash, after the instance's patches. */
export class MarkedDeployment extends PlainObject {
  get [RESTARTS_ON_CONFIG_CHANGE](): boolean {
    return true;
  }
}

/** The same outside a fleet, where nobody else would stamp it. */
export class SelfStampingDeployment extends MarkedDeployment {
  constructor(scope: Construct, id: string, data: KubeObject) {
    super(scope, id, data);
    // Validation is the one sign that cdk8s gives of a synth starting.
    this.node.addValidation({
      validate: (): string[] => {
        indexes.delete(this.chart);
        return [];
      },
    });
  }

  override toJson(): KubeObject {
    const deployment = super.toJson();
    const { namespace } = deployment.metadata;
    let index: ConfigIndex | undefined;
    stampConfigHashFrom(deployment, (name) => {
      index ??= indexFor(this);
      return index.configMaps.get(keyOf({ name, namespace }));
    });
    return deployment;
  }
}

function indexFor(deployment: ApiObject): ConfigIndex {
  const known = indexes.get(deployment.chart);
  if (known?.unserved.delete(deployment)) return known;
  const index: ConfigIndex = { configMaps: new Map(), unserved: new Set() };
  for (const construct of deployment.chart.node.findAll()) {
    if (RESTARTS_ON_CONFIG_CHANGE in construct) {
      index.unserved.add(construct);
    } else if (isConfigMap(construct)) {
      const configMap = construct.toJson() as KubeObject;
      index.configMaps.set(keyOf(configMap.metadata), configMap);
    }
  }
  index.unserved.delete(deployment);
  indexes.set(deployment.chart, index);
  return index;
}

function isConfigMap(construct: Construct): construct is ApiObject {
  return ApiObject.isApiObject(construct) && construct.kind === 'ConfigMap' && construct.apiVersion === 'v1';
}

function keyOf({ namespace, name }: KubeMetadata): string {
  return `${namespace ?? ''}/${name}`;
}
