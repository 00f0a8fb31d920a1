import { runCli, tempProject } from '../support';

test("a cluster's saved version reaches its templates, unless it declares one", async () => {
  const saved = '{ "kubernetesVersion": "1.31", "objects": [] }';
  const project = tempProject({
    'clusters/index.ts': `
      import { ApiObject } from 'cdk8s';
      import { defineCluster, defineFleet, defineTemplate } from 'cdk8s-fleet';
      const app = defineTemplate({
        name: 'app',
        render(scope, { cluster }) {
          new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data: { on: 'v' + cluster.kubernetesVersion } });
        },
      });
      const instances = [app.instance('x')];
      const clusters = [defineCluster({ name: 'a', instances }), defineCluster({ name: 'b', instances, kubernetesVersion: '1.33' })];
      export default defineFleet({ name: 'acme', root: __dirname + '/..', templates: [app], clusters });`,
    'admission/clusters/a.json': saved,
    'admission/clusters/b.json': saved,
  });
  expect(await runCli(['synth'], { cwd: project.root })).toMatchObject({ code: 0 });
  expect(project.read('dist/a/app/x.yaml')).toContain('v1.31');
  expect(project.read('dist/b/app/x.yaml')).toContain('v1.33');
  project.write({ 'admission/clusters/a.json': '{' });
  expect((await runCli(['synth'], { cwd: project.root })).stderr).toContain('this is not JSON');
});
