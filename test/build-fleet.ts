import { ApiObject } from 'cdk8s';
import { defineCluster, defineFleet, defineTemplate, FleetError, type Problem } from 'cdk8s-fleet';
import { Build } from '../lib/fleet/build';

/** A template that renders one ConfigMap, with its values as JSON. */
export function echoTemplate(props = {}) {
  return defineTemplate({
    name: 'echo',
    render(scope, { values }) {
      new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data: { values: JSON.stringify(values) } });
    },
    ...props,
  });
}

/** A fleet of one template on the cluster `one`. */
export function fleetOf(template, instances, props = {}, clusterProps = {}) {
  const cluster = defineCluster({ name: 'one', labels: { env: 'prod' }, instances, ...clusterProps });
  return defineFleet({ name: 'test', templates: [template], clusters: [cluster], ...props });
}

/** Every file that a synth would write, by id. */
export function filesOf(fleet, options = {}) {
  const files = {};
  const build = new Build({ fleet, root: fleet.root ?? process.cwd() }, options);
  for (const cluster of build.clusters()) for (const file of cluster.files) files[file.id] = file;
  return files;
}

/** The error that a build fails with. */
export function failureOf(fleet, options = {}): FleetError {
  try {
    filesOf(fleet, options);
  } catch (thrown) {
    if (FleetError.isFleetError(thrown)) return thrown;
    throw thrown;
  }
  throw new Error('The build did not fail.');
}

export function problemsOf(fleet, options = {}): readonly Problem[] {
  return failureOf(fleet, options).problems;
}

/** The number of the calling line. */
export function thisLine(): number {
  return Number(/:(\d+):\d+\)?$/.exec(String(new Error().stack).split('\n')[2])?.[1]);
}
