import { ClusterApi } from '../../../lib/kubernetes/validation/cluster-api';
import { main, statefulSet, template, withContainer, withPod } from './workload-builders';

const faultsOf = (object, version) => new ClusterApi(version, []).check(object);
const severities = (object, version) => [...new Set(faultsOf(object, version).map(({ severity }) => severity))];

test.each([
  ['a sleep', withContainer({ lifecycle: { preStop: { sleep: { seconds: 1 } } } }), '1.29', '1.30'],
  ["a main container's restart policy", withContainer({ restartPolicy: 'Always' }), '1.33', '1.34'],
  ['an env name with a leading digit', withContainer({ env: [{ name: '1A' }] }), '1.31', '1.32'],
  ['a sleep of no seconds', withContainer({ lifecycle: { preStop: { sleep: { seconds: 0 } } } }), '1.32', '1.33'],
  ['a DNS search with an underscore', withPod({ dnsConfig: { searches: ['_a.b'] } }), '1.32', '1.33'],
])('%s is refused only by older servers', (_name, object, older, newer) => {
  expect(severities(object, older)).toEqual(['error']);
  expect(severities(object, newer)).toEqual([]);
});

test('a field that an older server drops is not checked', () => {
  const object = withContainer({ securityContext: { procMount: 'Unmasked' } });
  expect(severities(object, '1.32')).toEqual([]);
  expect(severities(object, '1.33')).toEqual(['error']);
});

test("a StatefulSet's faulty pod is a warning where the server accepts it", () => {
  const object = statefulSet({ serviceName: 'shop', template: template({ containers: [{ ...main, name: 'Main' }] }) });
  const path = ['spec', 'template', 'spec', 'containers', 0, 'name'];
  expect(faultsOf(object, '1.29')).toMatchObject([{ severity: 'warning', path }]);
  expect(faultsOf(object, '1.34')).toMatchObject([{ severity: 'error', path }]);
});

test('a value written into an env name is not shown', () => {
  const problems = faultsOf(withContainer({ env: [{ name: 'TOKEN=hunter2' }] }), '1.34');
  expect(problems).toHaveLength(1);
  expect(JSON.stringify(problems)).not.toContain('hunter2');
});
