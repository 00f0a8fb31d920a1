import * as fs from 'node:fs';
import * as path from 'node:path';
import { runCli, tempProject } from '../support';

// The cache code of commit 3d50763 named and wrote this entry. Never regenerate it.
const STORED = path.join(__dirname, 'chart-cache-1');

test('a cached chart keeps its objects and needs no helm, though helm would now give others', async () => {
  const project = tempProject({
    'clusters/one/cluster.yaml': 'labels: {}\n',
    'clusters/one/app.yaml': '- name: web\n',
    'clusters/index.ts': `import { defineFleet, defineTemplate, HelmChart } from 'cdk8s-fleet';
const props = { chart: 'chart', values: { limit: 10485760 } };
const app = defineTemplate({ name: 'app', render: (scope) => void new HelmChart(scope, 'main', props) });
export default defineFleet({ name: 'acme', root: __dirname + '/..', templates: [app] });`,
  });
  fs.cpSync(path.join(STORED, 'chart'), project.path('chart'), { recursive: true });
  fs.cpSync(path.join(STORED, 'helm'), project.path('.fleet/helm'), { recursive: true });
  const cache = project.tree('.fleet/helm');
  expect(await runCli(['synth'], { cwd: project.root })).toMatchObject({ code: 0 });
  expect(project.read('dist/one/app/web.yaml')).toContain('1.048576e+07');
  expect(project.tree('.fleet/helm')).toEqual(cache);
});
