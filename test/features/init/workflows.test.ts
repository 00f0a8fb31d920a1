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
