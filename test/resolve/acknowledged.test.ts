import { ApiObject } from 'cdk8s';
import { defineCluster, defineFleet, definePolicy, defineTemplate } from 'cdk8s-fleet';
import { Build } from '../../lib/fleet/build';
import { problemsOf } from '../build-fleet';
import { runCli, tempProject } from '../support';

const entry = (warning: string, more = {}) => ({ acknowledge: [{ warning, reason: 'Known', ...more }] });

/** Two templates on two clusters, each with a node port outside the default range. */
function fleetWith({ a = {}, one = {}, fleet = {}, kind = 'Service', apiVersion = 'v1', port = 8000 }) {
  const templates = ['a', 'b'].map((name, index) =>
    defineTemplate({
      name,
      render(scope) {
        const spec = { type: 'NodePort', ports: [{ port: 80, nodePort: port + index }] };
        new ApiObject(scope, 'main', { apiVersion, kind, spec });
      },
      ...(name === 'a' && a),
    }),
  );
  const instances = templates.map((template) => template.instance('x'));
  const clusters = [defineCluster({ name: 'one', instances, ...one }), defineCluster({ name: 'two', instances })];
  return defineFleet({ name: 'test', templates, clusters, ...fleet });
}
const warningsOf = (parts, options = {}) =>
  new Build({ fleet: fleetWith(parts), root: process.cwd() }, options).validate();

test.each([
  [{}, ['one/a/x', 'one/b/x', 'two/a/x', 'two/b/x']],
  [{ a: entry('wider range') }, ['one/b/x', 'two/b/x']],
  [{ one: entry('wider range') }, ['two/a/x', 'two/b/x']],
  [{ fleet: entry('wider range') }, []],
  [{ fleet: entry('node port 8001') }, ['one/a/x', 'two/a/x']],
  [{ fleet: entry('ports[0].nodePort: the node port') }, []],
  [{ fleet: entry('wider range', { id: 'two/b' }) }, ['one/a/x', 'one/b/x', 'two/a/x']],
  [{ fleet: entry('other words') }, ['one/a/x', 'one/b/x', 'two/a/x', 'two/b/x']],
])('%j leaves the warnings of %j', (parts, ids) => {
  expect(warningsOf(parts).map(({ instance }) => instance)).toEqual(ids);
});

test('a warning that names no instance is acknowledged on its cluster alone', () => {
  const parts = { apiVersion: 'example.com/v1', kind: 'Widget', one: entry('Widget.example.com has no known CRD') };
  expect(warningsOf(parts, { clusters: ['one'] })).toEqual([]);
  expect(warningsOf(parts)).toHaveLength(1);
});

test("a policy's warnings can be acknowledged, and no error can", () => {
  const policies = [definePolicy({ name: 'p', severity: 'warning', fleet: () => 'too few replicas' })];
  expect(warningsOf({ port: 30000, fleet: { policies } })).toHaveLength(1);
  expect(warningsOf({ port: 30000, fleet: { policies, ...entry('too few') } })).toEqual([]);
  expect(problemsOf(fleetWith({ port: 70000, fleet: entry('out of range') }))).toHaveLength(4);
});

test.each([
  [entry('port'), 'acknowledge[0].warning'],
  [entry('wider range', { reason: ' ' }), 'acknowledge[0].reason'],
  [entry('wider range', { id: 'a b' }), 'acknowledge[0].id'],
  [{ acknowledge: ['wider range'] }, 'acknowledge[0]'],
  [{ acknowledge: true }, 'acknowledge'],
])('%j is refused', (settings, field) => {
  for (const place of ['a', 'one', 'fleet']) {
    expect(problemsOf(fleetWith({ [place]: settings }))).toContainEqual(expect.objectContaining({ field }));
  }
});

test("a cluster's file acknowledges, and a template does for a warning about its own files", async () => {
  const template = (settings: object) => `
    import { ApiObject } from 'cdk8s';
    import { defineTemplate } from 'cdk8s-fleet';
    export default defineTemplate({ name: 'web', ...${JSON.stringify(settings)}, render(scope) {
      new ApiObject(scope, 'main', { apiVersion: 'example.com/v1', kind: 'Widget' });
    } });`;
  const project = tempProject({
    'apps/web/index.ts': template({}),
    'clusters/index.ts': `
      import * as path from 'node:path';
      import { defineFleet } from 'cdk8s-fleet';
      import web from '../apps/web';
      export default defineFleet({ name: 'f', root: path.join(__dirname, '..'), templates: [web] });`,
    'clusters/a/cluster.yaml': 'acknowledge:\n  - { warning: has no known CRD, reason: Installed by hand }\n',
    'clusters/a/web.yaml': '- name: x\n- name: y\n',
  });
  const run = (command: string) => runCli(command.split(' '), { cwd: project.root });
  for (const command of ['synth', 'release web', 'hold a/web/y']) {
    expect(await run(command)).toMatchObject({ code: 0, stderr: '' });
  }
  project.write({ 'clusters/a/web.yaml': '- name: x\n' });
  expect((await run('list')).stderr).toContain('is held, and is not in the fleet');
  project.write({ 'apps/web/index.ts': template(entry('a/web/y is held')) });
  for (const command of ['list', 'synth']) expect(await run(command)).toMatchObject({ code: 0, stderr: '' });
});
