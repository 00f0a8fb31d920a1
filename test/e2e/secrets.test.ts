import fs from 'node:fs';
import path from 'node:path';
import { tempProject } from '../support';
import { REPO_ROOT, run } from './support';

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
  const homes = { HELM_CACHE_HOME: project.path('.fleet/cache'), HELM_CONFIG_HOME: project.path('.fleet/config') };
  const options = { cwd: project.root, env: homes, allowFailure: true };
  return { project, ...(await run(process.execPath, [path.join(REPO_ROOT, 'bin/cdk8s-fleet.js'), 'synth'], options)) };
}

test('a chart may put a secret value in an allowed Secret and its checksum, and nothing of it is cached', async () => {
  const { project, stderr } = await synth('plain');
  expect(stderr).toBe('');
  expect(project.read('dist/one/app/web.yaml')).toContain(btoa(PASSWORD));
  expect(fs.existsSync(project.path('.fleet/helm'))).toBe(false);
});

test("a secret value that a chart's own functions encode is found", async () => {
  const { project, stderr } = await synth('{{ printf "user:%s" .Values.password | b32enc }}');
  expect(stderr).toContain('env[0].value: the secret values.password would be readable in dist/');
  expect(stderr.match(/^error/gm)).toHaveLength(1);
  expect(fs.existsSync(project.path('dist/one'))).toBe(false);
});
