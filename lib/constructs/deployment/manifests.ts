import type { DeploymentSpec } from 'kubernetes-types/apps/v1';
import { isMap } from '../../core/data';
import type { KubeObject } from '../../kubernetes/objects';
import { buildAutoscaler, buildDisruptionBudget } from './availability';
import { buildConfig, buildFiles } from './config-maps';
import type { Faults } from './faults';
import type { Identity } from './identity';
import { buildIngress, buildService } from './network';
import { buildPodSpec } from './pod';
import { buildPorts } from './ports';
import { pullSecrets, referredName } from './references';
import type { DeploymentSettings, ServiceAccountSettings } from './settings';

/** One construct's objects as plain data, by construct id, with what a pod needs before the Deployment. */
export type Manifests = {
  readonly ServiceAccount?: KubeObject;
  readonly Config?: KubeObject;
  readonly Files?: KubeObject;
  readonly Resource: KubeObject & { readonly spec: DeploymentSpec };
  readonly Service?: KubeObject;
  readonly Ingress?: KubeObject;
  readonly Autoscaler?: KubeObject;
  readonly DisruptionBudget?: KubeObject;
};

export function buildManifests(settings: DeploymentSettings, identity: Identity, faults: Faults): Manifests {
  const ports = buildPorts(settings, faults);
  const data = buildConfig(settings.config, faults);
  const files = buildFiles(settings.files, faults);
  const Config = data && { apiVersion: 'v1', kind: 'ConfigMap', metadata: identity.metadata('-config'), data };
  const Files = files && {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: identity.metadata('-files'),
    data: files.data,
    binaryData: files.binaryData,
  };
  const account = settings.serviceAccount;
  const ServiceAccount = buildServiceAccount(account, identity, faults);
  const serviceAccountName =
    account === undefined || account === false
      ? undefined
      : (ServiceAccount?.metadata.name ?? referredName(account, 'ServiceAccount', ['serviceAccount'], faults));
  const parts = { ports, files, configMap: Config?.metadata.name, filesConfigMap: Files?.metadata.name };
  const { replicas, strategy, podAnnotations } = settings;
  if (strategy?.type === 'Recreate' && strategy.rollingUpdate) {
    faults.addConflict(['strategy', 'rollingUpdate'], 'type: Recreate');
  }
  const spec: DeploymentSpec = {
    replicas,
    strategy,
    selector: identity.selector,
    template: {
      metadata: { labels: identity.podLabels, annotations: podAnnotations },
      spec: buildPodSpec(settings, { ...parts, serviceAccountName }, faults),
    },
  };
  // Not a spread, which makes the literal around it several times slower.
  if (settings.spec) Object.assign(spec, settings.spec);
  const Service = buildService(settings.service, ports, identity, faults);
  return {
    ServiceAccount,
    Config,
    Files,
    Resource: { apiVersion: 'apps/v1', kind: 'Deployment', metadata: identity.metadata(), spec },
    Service,
    Ingress: buildIngress(settings.ingress, Service, identity, faults),
    Autoscaler: buildAutoscaler(settings.autoscaling, identity, faults),
    DisruptionBudget: buildDisruptionBudget(settings.disruptionBudget, identity, faults),
  };
}

function buildServiceAccount(
  setting: DeploymentSettings['serviceAccount'],
  identity: Identity,
  faults: Faults,
): KubeObject | undefined {
  if (setting !== true && !isMap(setting)) return undefined;
  const given = (setting === true ? {} : setting) as ServiceAccountSettings;
  return {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: identity.companionMetadata('serviceAccount', given),
    automountServiceAccountToken: given.automountServiceAccountToken,
    imagePullSecrets: pullSecrets(given.imagePullSecrets, 'serviceAccount', faults),
  };
}
