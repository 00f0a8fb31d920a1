import { Chart, Testing } from 'cdk8s';
import { TemplatedDeployment } from '../../lib/constructs/deployment/templated-deployment';
import { FleetError } from '../../lib/core/errors';

export const image = 'registry.example.com/app:1';

export const newChart = (props = {}) => new Chart(Testing.app(), 'test', props);

/** A chart's objects by kind, with short ways to the first pod. */
export function view(chart) {
  const objects = Testing.synth(chart);
  const all = (kind) => objects.filter((object) => object.kind === kind);
  const one = (kind) => all(kind)[0];
  const deployment = one('Deployment');
  const pod = deployment.spec.template.spec;
  const hashes = all('Deployment').map(({ spec }) => spec.template.metadata.annotations?.['cdk8s-fleet/config-hash']);
  return { objects, all, one, deployment, pod, main: pod.containers[0], hashes };
}

export function synth(props, id = 'web') {
  const chart = newChart();
  new TemplatedDeployment(chart, id, { image, ...props });
  return view(chart);
}

export function problemsOf(props) {
  try {
    synth(props);
  } catch (thrown) {
    if (FleetError.isFleetError(thrown)) return thrown.problems;
    throw thrown;
  }
  return [];
}
