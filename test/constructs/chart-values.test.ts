import { Testing } from 'cdk8s';
import { HelmChart } from 'cdk8s-fleet';
import { helmValues } from '../../lib/constructs/helm/values';
import { problemsOf } from '../formats/samples';
import { tempProject } from '../support';

test('later values win, maps merge, and a null reaches helm', () => {
  const { values } = helmValues([
    { a: { b: 1, c: [1, 2], d: 1 }, e: null },
    { a: { c: [3], d: null, b: undefined }, e: { f: 1 } },
  ]);
  expect(JSON.parse(values)).toEqual({ a: { b: 1, c: [3], d: null }, e: { f: 1 } });
});

test('only the integers that helm would print with an exponent are set', () => {
  const values = { a: 999_999, b: [{ 'c.d': -1e6 }], e: 1e6 + 0.5, f: 2n ** 53n + 1n, g: 1e30 };
  expect(helmValues([values]).settings).toEqual(['b[0].c\\.d=-1000000', 'f=9007199254740993']);
});

test.each([
  [{ valuesFiles: 'a.yaml' }, 'not a list of paths'],
  [{ valuesFiles: ['missing.yaml'] }, 'missing.yaml does not exist'],
  [{ valuesFiles: ['list.yaml'] }, 'must be a map'],
  [{ valuesFiles: ['twice.yaml'] }, 'duplicate key "a"'],
  [{ hooks: 'always' }, 'hooks cannot be "always"'],
])('refuses %j before it runs helm', ({ valuesFiles, hooks }, message) => {
  const project = tempProject({ 'list.yaml': '- a\n', 'twice.yaml': 'a: 1\na: 2\n' });
  const files = Array.isArray(valuesFiles) ? valuesFiles.map((file) => project.path(file)) : valuesFiles;
  const props = { chart: 'oci://registry.example.com/a', version: '1.0.0', valuesFiles: files, hooks };
  expect(problemsOf(() => new HelmChart(Testing.chart(), 'main', props))[0].message).toContain(message);
});
