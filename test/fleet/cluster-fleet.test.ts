import { ApiObject, JsonPatch, Testing } from 'cdk8s';
import { ClusterFleet, snapshotCluster, snapshotInstance } from 'cdk8s-fleet';
import { echoTemplate, filesOf, fleetOf } from '../build-fleet';

const echo = echoTemplate();
const definition = fleetOf(echo, [echo.instance('b'), echo.instance('a')]);

test("a cluster's chart holds the objects of its files", () => {
  const fleet = new ClusterFleet(Testing.app(), 'any', definition);
  expect(Testing.synth(fleet.chart('one'))).toEqual(Object.values(filesOf(definition)).flatMap((file) => file.objects));
  expect(snapshotCluster(fleet, 'one')).toBe(snapshotCluster(definition, 'one'));
});

test('what is changed in a chart or added to it reaches the files', () => {
  const fleet = new ClusterFleet(Testing.app(), 'any', definition);
  const chart = fleet.chart('one');
  chart.node.findChild('echo').node.findChild('a').node.children[0].addJsonPatch(JsonPatch.add('/immutable', true));
  new ApiObject(chart, 'high', {
    apiVersion: 'scheduling.k8s.io/v1',
    kind: 'PriorityClass',
    metadata: { name: 'high' },
    value: 1,
  });
  expect(snapshotInstance(fleet, 'one/echo/a')).toContain('immutable: true');
  expect(snapshotInstance(fleet, 'one/echo/b')).not.toContain('immutable');
  expect(snapshotInstance(fleet, 'one/_fleet/added')).toContain('kind: PriorityClass');
});

test('an unknown cluster or instance gets a suggestion', () => {
  expect(() => new ClusterFleet(Testing.app(), 'any', definition).chart('onr')).toThrow('Did you mean "one"?');
  expect(() => snapshotInstance(definition, 'one/ecko/a')).toThrow('Did you mean "one/echo/a"?');
});
