import { ClusterApi } from '../../../lib/kubernetes/validation/cluster-api';
import { errorsOf } from './all-cases';
import { object } from './cases/variants';

test("no message shows a Secret's value", () => {
  const stringData = { '.dockerconfigjson': 'hunter2', 'bad key': 'hunter2' };
  const problems = new ClusterApi('1.34', []).check(
    object('v1', 'Secret', { type: 'kubernetes.io/dockerconfigjson', stringData }),
  );
  expect(problems).toHaveLength(2);
  expect(JSON.stringify(problems)).not.toContain('hunter2');
});

test('a rule holds from the version that brought it', () => {
  const spec = { maxReplicas: 2, scaleTargetRef: { kind: 'Deployment', name: 'shop' } };
  const autoscaler = object('autoscaling/v2', 'HorizontalPodAutoscaler', { spec });
  expect(errorsOf(autoscaler, '1.33')).toEqual([]);
  expect(errorsOf(autoscaler, '1.34')).toEqual([expect.stringContaining('spec.scaleTargetRef.apiVersion')]);
});

test.each([
  ['CronJob', 'batch/v1', 52],
  ['Job', 'batch/v1', 63],
  ['StatefulSet', 'apps/v1', 63],
  ['Job', 'example.com/v1', 253],
])('the name of a %s in %s has at most %i characters', (kind, apiVersion, most) => {
  const errors = (length) =>
    errorsOf(object(apiVersion, kind, {}, 'a'.repeat(length))).filter((error) => error.startsWith('metadata.name'));
  expect(errors(most)).toEqual([]);
  expect(errors(most + 1)).not.toEqual([]);
});

test.each([
  [1, []],
  [2, ['error']],
  [3, ['error']],
])('a custom resource of over %i MiB gives %j', (mebibytes, severities) => {
  const large = object('example.com/v1', 'Shop', { text: 'x'.repeat(mebibytes * 2 ** 20) });
  expect(new ClusterApi('1.34', []).check(large).map(({ severity }) => severity)).toEqual(severities);
});
