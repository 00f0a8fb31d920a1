import fs from 'node:fs';
import path from 'node:path';
import { type TempProject, tempProject } from '../support';
import { REPO_ROOT, run } from './support';
import { renderedReleases, spyOnHelm } from './support/helm-spy';

const PASSWORD = 'walrus-9271';

/** A chart in the usual shape: a Secret, and a checksum of it that restarts the pods. */
const chart = (env: string) => `apiVersion: v1
kind: Secret
metadata: { name: {{ .Release.Name }}-db }
data: { password: {{ .Values.password | b64enc }} }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: {{ .Release.Name }} }
spec:
  selector: { matchLabels: { app: a } }
  template:
    metadata:
      labels: { app: a }
      annotations: { checksum/secret: {{ .Values.password | sha256sum | quote }} }
    spec: { containers: [{ name: main, image: 'a:1', env: [{ name: A, value: ${env} }] }] }
`;

async function synth(env: string) {
  const project = tempProject({
    'apps/app/chart/Chart.yaml': 'apiVersion: v2\nname: demo\nversion: 1.2.3\n',
    'apps/app/chart/templates/all.yaml': chart(env),
    'clusters/one/cluster.yaml': 'kubernetesVersion: "1.33"\n',
    'clusters/one/app.yaml': `- { name: web, values: { password: ${PASSWORD} } }\n`,
    'clusters/index.ts': `import * as path from 'node:path';
import { defineFleet, defineTemplate, HelmChart } from 'cdk8s-fleet';
import { z } from 'zod';
const app = defineTemplate({
  name: 'app',
  values: z.object({ password: z.string().meta({ secret: true }) }),
  allowPlainSecrets: ['*-db'],
  acknowledge: [{ warning: 'is left out of .fleet/helm/', reason: 'CI has helm' }],
  render(scope, { file, values }) { new HelmChart(scope, 'main', { chart: file('chart'), values }); },
});
export default defineFleet({ name: 'test', root: path.join(__dirname, '..'), templates: [app] });`,
  });
  return { project, ...(await command(project, 'synth')) };
}

function command(project: TempProject, name: string, env = {}) {
  const homes = { HELM_CACHE_HOME: project.path('.fleet/cache'), HELM_CONFIG_HOME: project.path('.fleet/config') };
  const options = { cwd: project.root, env: { ...homes, ...env }, allowFailure: true };
  return run(process.execPath, [path.join(REPO_ROOT, 'bin/cdk8s-fleet.js'), name], options);
}

test('a chart may put a secret value in an allowed Secret and its checksum, and only this checkout caches it', async () => {
  const { project, stderr } = await synth('plain');
  expect(stderr).toBe('');
  expect(project.read('dist/one/app/web.yaml')).toContain(btoa(PASSWORD));
  expect(fs.existsSync(project.path('.fleet/helm'))).toBe(false);
  const local = project.tree('.fleet/helm-local');
  expect(JSON.stringify(local)).not.toMatch(new RegExp(`${PASSWORD}|${btoa(PASSWORD)}|Deployment`));
  await run('git', ['init', '--quiet'], { cwd: project.root });
  project.write({ '.gitignore': '!/.fleet/**\n' });
  const status = await run('git', ['status', '--porcelain', '--untracked-files=all'], { cwd: project.root });
  expect(status.stdout).not.toContain('helm-local');

  expect(await command(project, 'check', spyOnHelm(project))).toMatchObject({ code: 0, stderr: '' });
  expect(renderedReleases(project)).toEqual([]);
  expect(await command(project, 'check', spyOnHelm(project, 'another version'))).toMatchObject({ code: 0 });
  expect(renderedReleases(project)).toContain('web');

  await command(project.edit('clusters/one/app.yaml', PASSWORD, 'otter-5518'), 'synth');
  expect(project.read('dist/one/app/web.yaml')).toContain(btoa('otter-5518'));
  expect(project.list('.fleet/helm-local').filter((file) => file in local)).toEqual(['.fleet/helm-local/.gitignore']);
});

test('commits only the charts that no marked value reaches, in any form', async () => {
  const project = tempProject({
    'apps/app/chart/Chart.yaml': 'apiVersion: v2\nname: demo\nversion: 1.2.3\n',
    'apps/app/chart/templates/a.yaml':
      'apiVersion: v1\nkind: ServiceAccount\nmetadata: { name: {{ .Release.Name }} }\n',
    'clusters/one/cluster.yaml': 'labels: {}\n',
    'clusters/one/app.yaml': `- { name: web, values: { password: ${PASSWORD}, key: heron-3304 } }\n`,
    'clusters/one/reader.yaml': '- name: reader\n',
    'clusters/index.ts': `import * as path from 'node:path';
import { defineFleet, defineTemplate, HelmChart } from 'cdk8s-fleet';
import { z } from 'zod';
const chart = 'apps/app/chart';
let remembered;
const app = defineTemplate({
  name: 'app',
  values: z.object({ password: z.string().meta({ secret: true }), key: z.string().meta({ hidden: true }) }),
  render(scope, { values: { password, key } }) {
    remembered ??= password;
    const given = {
      free: Boolean(password),
      encoded: Buffer.from(password).toString('hex'),
      length: password.length,
      guessed: password.startsWith('wal'),
      hidden: key.toUpperCase(),
      remembered,
    };
    for (const [id, value] of Object.entries(given)) new HelmChart(scope, id, { chart, values: { value } });
  },
});
const reader = defineTemplate({
  name: 'reader',
  render(scope, { fleet }) {
    new HelmChart(scope, 'main', { chart, values: { value: fleet.instances(app)[0].values.password.toUpperCase() } });
  },
});
export default defineFleet({ name: 'test', root: path.join(__dirname, '..'), templates: [app, reader] });`,
  });
  const { code, stderr } = await command(project, 'synth');
  expect([code, project.list('.fleet/helm')]).toEqual([0, [expect.stringContaining('/web-free-')]]);
  expect(stderr).toContain('"web-encoded" is left out of .fleet/helm/');
  expect(stderr).not.toContain('web-free');

  const index = project.read('clusters/index.ts').replace('Object.entries(given)', '$&.slice(0, 1)');
  project.write({ 'clusters/index.ts': index, 'clusters/one/reader.yaml': '[]\n' }).remove('dist');
  expect(await command(project, 'synth', { PATH: project.path('nowhere') })).toMatchObject({ code: 0, stderr: '' });
});

test("a secret value that a chart's own functions encode is found", async () => {
  const { project, stderr } = await synth('{{ printf "user:%s" .Values.password | b32enc }}');
  expect(stderr).toContain('env[0].value: the secret values.password would be readable in dist/');
  expect(stderr.match(/^error/gm)).toHaveLength(1);
  expect(fs.existsSync(project.path('dist/one'))).toBe(false);
});
