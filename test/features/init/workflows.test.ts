import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { parse } from 'yaml';
import { runCli, tempProject } from '../../support';
import { GIT_ENV, REPO } from '../../support/temp-project';

test.each([
  ['git', ['plan', 'check', 'reconcile'], undefined],
  ['oci://registry.test:5000/acme', ['plan', 'check', 'publish', 'reconcile'], 'registry.test:5000'],
])('the GitLab pipeline for %s has the jobs that it needs', async (source, jobs, host) => {
  const project = tempProject();
  const args = ['init', 'acme', '--ci', 'gitlab', '--source', source];
  expect(await runCli(args, { cwd: project.root })).toMatchObject({ code: 0 });
  expect(project.exists('acme/.github')).toBe(false);
  const pipeline = parse(project.read('acme/.gitlab-ci.yml'));
  expect(Object.keys(pipeline).filter((key) => pipeline[key].script)).toEqual(jobs);
  expect(pipeline.variables.REGISTRY_HOST).toBe(host);
  for (const job of jobs) execFileSync('bash', ['-n'], { input: pipeline[job].script.join('\n') });
});

test.each([
  ['https', '/tmp/config', ''],
  ['http', '', ' --skip promote --skip record'],
])("GitLab's scheduled job pushes over %s, and asks clusters only if it has any", (protocol, KUBECONFIG, skips) => {
  const { reconcile, publish } = parse(fs.readFileSync(path.join(REPO, 'workflows/gitlab-ci.yml'), 'utf8'));
  expect(reconcile.resource_group).toBe(publish.resource_group);
  const project = tempProject();
  project.git('init', '--quiet');
  project.git('remote', 'add', 'origin', 'nowhere');
  const gitlab = { CI_SERVER_PROTOCOL: protocol, CI_PROJECT_URL: `${protocol}://git.test/a/b`, CI_DEFAULT_BRANCH: 'x' };
  const script = ['npx() { echo "$@"; }', ...reconcile.script].join('\n');
  function runJob(FLEET_GIT_TOKEN: string) {
    const env = { ...process.env, ...gitlab, HOME: project.root, KUBECONFIG, FLEET_GIT_TOKEN };
    return execFileSync('bash', ['-e', '-c', script], { cwd: project.root, env, stdio: 'pipe', encoding: 'utf8' });
  }
  expect(() => runJob('')).toThrow('FLEET_GIT_TOKEN: must hold a token');
  expect(runJob('t0ken')).toBe(`cdk8s-fleet reconcile --branch x${skips}\n`);
  expect(project.git('remote', 'get-url', 'origin')).toBe(`${protocol}://fleet:t0ken@git.test/a/b.git`);
});

test("a bot's branch gets what synth wrote in dist/, and nothing else that its packages changed", () => {
  const { jobs } = parse(fs.readFileSync(path.join(REPO, 'workflows/bots.yaml'), 'utf8'));
  const [project, temp] = [tempProject({ 'dist/a/old.yaml': 'a: 1\n' }), tempProject()];
  const head = project.commit();
  temp.git('init', '--quiet', '--bare', 'origin.git');
  project.git('remote', 'add', 'origin', temp.path('origin.git'));
  const env = { ...process.env, ...GIT_ENV, RUNNER_TEMP: temp.root, BRANCH: 'renovate/chart' };
  function runJobs() {
    for (const job of [jobs.synth, jobs.commit]) {
      const { run } = job.steps.findLast((step) => step.run);
      execFileSync('bash', ['-e', '-c', run], { cwd: project.root, env, stdio: 'pipe' });
      project.git('reset', '--quiet', '--hard', head);
    }
    return project.git('ls-remote', 'origin');
  }
  expect(runJobs()).toBe('');
  project.remove('dist').write({ 'dist/a/web/new.yaml': 'a: 1\n', '.fleet/helm/entry': 'x', 'package.json': '{}' });
  const [pushed] = runJobs().split('\t');
  expect(project.git('diff', '--name-status', '--no-renames', head, pushed)).toBe(
    'A\t.fleet/helm/entry\nD\tdist/a/old.yaml\nA\tdist/a/web/new.yaml',
  );
});
