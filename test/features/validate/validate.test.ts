import { exampleProject, runCli, tempProject } from '../../support';

const configMap = (labels = '{}') => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels: ${labels}\n`;

async function validate(files, ...args) {
  const { code, stdout } = await runCli(['validate', '--json', ...args], { cwd: tempProject(files).root });
  return { code, ...JSON.parse(stdout) };
}

test('reports every file at once, each problem with its line, and needs no project', async () => {
  const files = {
    'm/bad.yaml': `${configMap()}---\n${configMap('{ a: b c }').replace('name: a', 'name: b')}`,
    'm/broken.yml': 'a: [\n',
    'm/deeper/kindless.yaml': 'apiVersion: v1\nmetadata: { name: a }\n',
    'm/notes.txt': 'Not read.',
  };
  const { code, problems } = await validate(files, 'm', 'missing.yaml');
  expect(code).toBe(1);
  expect(problems).toMatchObject([
    { file: 'm/broken.yml', line: expect.any(Number) },
    { file: 'm/deeper/kindless.yaml', line: 1, message: 'the object has no kind' },
    { message: 'missing.yaml does not exist' },
    { file: 'm/bad.yaml', line: 11, object: 'ConfigMap/b', field: 'metadata.labels.a' },
  ]);
});

test('a plain Secret is a warning and a repeated one an error, and neither shows its data', async () => {
  const secret = 'apiVersion: v1\nkind: Secret\nmetadata: { name: a }\nstringData: { key: hunter2 }\n';
  const result = await validate({ 'a.yaml': `${secret}---\n${secret}` }, 'a.yaml');
  expect(result.code).toBe(1);
  expect(result.problems.map(({ line, severity }) => `${line} ${severity}`).sort()).toEqual([
    '4 warning',
    '6 error',
    '9 warning',
  ]);
  expect(JSON.stringify(result)).not.toContain('hunter2');
});

test('an empty folder and a mistaken version are errors', async () => {
  expect(await validate({ 'm/a.txt': '' }, 'm')).toMatchObject({ code: 1 });
  const { problems } = await validate({ 'a.yaml': configMap() }, 'a.yaml', '--kubernetes-version', 'latest');
  expect(problems[0].message).toContain('not a Kubernetes version');
});

test('the example fleet and its dist/ have the same objects, and no problem', async () => {
  const cwd = exampleProject().root;
  const [fleet, dist] = [await runCli(['validate'], { cwd }), await runCli(['validate', 'dist'], { cwd })];
  expect(fleet).toEqual({ code: 0, stderr: '', stdout: expect.stringMatching(/^\d\d+ objects checked: 0 errors/) });
  expect(dist.code).toBe(0);
  expect(dist.stdout.split(',')[0]).toBe(fleet.stdout.split(',')[0]);
});

test("annotations name files from the repository's root, and keep text as text", async () => {
  const project = tempProject({ 'infra/a,b.yaml': configMap('{ a: "100%\\n::error::" }') });
  const { stderr } = await runCli(['validate', '--cwd', 'infra', '.', '--annotations'], {
    cwd: project.root,
    env: { GITHUB_WORKSPACE: project.root },
  });
  expect(stderr.split('\n').filter((line) => line.startsWith('::'))).toEqual([
    expect.stringMatching(
      /^::error file=infra\/a%2Cb.yaml,line=5,title=ConfigMap\/a::metadata.labels.a: .*100%25.*%0AUse/,
    ),
  ]);
});
