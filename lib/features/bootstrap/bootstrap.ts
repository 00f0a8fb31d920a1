import { checkDeliveries } from '../../check/delivery';
import { fail, failOnErrors } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { applyOptionsFor } from '../../delivery/apply-options';
import type { EngineName } from '../../delivery/settings';
import { bootstrapObjects } from '../../delivery/sync-objects';
import { writeYaml } from '../../formats/yaml-writer';
import type { KubeObject } from '../../kubernetes/objects';
import { loadProject } from '../../project/load-project';
import type { CommandOptions } from '../../project/options';
import { resolveProject } from '../../project/resolve-project';
import { selectClusters } from '../../project/select';
import { unitFactsOf } from '../../render/render-cluster';
import { RenderRun } from '../../render/render-run';
import type { ResolvedCluster } from '../../resolve/model';

export interface BootstrapOptions extends CommandOptions {
  readonly cluster: string;
}

export interface BootstrapResult {
  readonly cluster: string;
  readonly engine: EngineName;
  /** The cluster to apply the objects on: its hub, or itself. */
  readonly host: string;
  /** The host's context in the kubeconfig, if the fleet names one. */
  readonly context?: string;
  readonly objects: readonly KubeObject[];
  /** The objects, for `kubectl apply -f -`. */
  readonly yaml: string;
  /** Warnings. Errors are thrown as a `FleetError`. */
  readonly problems: readonly Problem[];
}

export async function bootstrap(options: BootstrapOptions): Promise<BootstrapResult> {
  const fleet = resolveProject(await loadProject(options.cwd), options);
  const problems = [...fleet.problems, ...checkDeliveries(fleet)];
  failOnErrors(problems);
  if (fleet.unmanaged.some(({ name }) => name === options.cluster)) {
    fail(`the cluster "${options.cluster}" is not managed, so it has nothing to sync`, {
      hint: 'Remove `managed: false` from it.',
    });
  }
  const [selected] = selectClusters(fleet, { clusters: [options.cluster] }) as [ResolvedCluster];
  const { name, delivery } = selected;
  if (delivery === undefined) {
    return fail(`the cluster "${name}" has no delivery, so it has no sync objects`, {
      hint: 'Set `delivery`, with an engine and a source, on the fleet or on the cluster.',
    });
  }
  const { engine, host } = delivery;
  // Without its ignore rules, the first sync would reset what controllers own on a cluster that is already running.
  const facts = unitFactsOf(selected, new RenderRun(fleet), problems);
  failOnErrors(problems);
  const holder = fleet.clusters.find((cluster) => cluster.name === host);
  const objects = applyOptionsFor(holder?.delivery, [])(bootstrapObjects(fleet, name, delivery, facts));
  const context = holder?.definition.context;
  return { cluster: name, engine, host, ...(context && { context }), objects, yaml: writeYaml(objects), problems };
}
