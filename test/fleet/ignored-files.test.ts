import { check, synth } from '../../lib/fleet';
import { runCli, tempProject } from '../support';

const GIT = "{ engine: 'flux', source: { git: { url: 'https://git.example.com/a' } } }";
const OCI = "{ engine: 'flux', source: { oci: { repository: 'registry.example.com/a' } } }";
const NOTE = 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: note, namespace: a }\n';

/** A fleet in a folder of a repository, with these files at the repository's top. */
function repository(files: Record<string, string>, { folder = 'infra', delivery = GIT } = {}) {
  const project = tempProject({
    [`${folder}/apps/logs/index.ts`]: `import { defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
import { z } from 'zod';
const render = (scope) => void new TemplatedDeployment(scope, 'main', { image: 'a:1' });
export default defineTemplate({ name: 'logs', namespace: 'a', values: z.object({}), render });`,
    [`${folder}/clusters/index.ts`]: `import { defineFleet } from 'cdk8s-fleet';
import logs from '../apps/logs';
export default defineFleet({ name: 'f', root: __dirname + '/..', templates: [logs], delivery: ${delivery} });`,
    [`${folder}/clusters/eu/cluster.yaml`]: '{}',
    [`${folder}/clusters/eu/logs.csv`]: 'name\none\n',
    ...files,
  });
  project.git('init', '--quiet');
  const options = { cwd: project.path(folder) };
  const problems = (command = synth) =>
    command(options).then(
      () => [],
      (thrown) => thrown.problems.map(({ file, line, message }) => `${file}:${line} ${message}`),
    );
  return { project, options, problems };
}

test.each([
  ['dist', /^\.\.\/\.gitignore:2 the rule "dist" makes git ignore 3 files: dist\/eu\//],
  ['logs', /"logs" makes git ignore 2 files: dist\/eu\/logs\/one.yaml, apps\/logs\/index.ts$/],
  ['*.csv', /1 file: clusters\/eu\/logs.csv$/],
  ['note.*', /1 file: dist\/eu\/note.yaml$/],
])('the rule %s in .gitignore is an error, and nothing is written', async (rule, expected) => {
  const own = rule === 'note.*' ? { 'infra/dist/eu/note.yaml': NOTE } : {};
  const { project, problems } = repository({ '.gitignore': `node_modules\n${rule}\n`, ...own });
  expect(await problems()).toEqual([expect.stringMatching(expected)]);
  expect(project.list('infra/dist')).toEqual(Object.keys(own));
});

test('a rule counts for files that are committed already, and the hint lifts it', async () => {
  const { project, problems } = repository({ '.gitignore': 'node_modules\n.fleet\n' });
  await problems();
  project.commit();
  project.write({ '.git/info/exclude': 'dist\n_*\n' });
  expect(await problems(check as never)).toEqual([expect.stringContaining('.git/info/exclude:1 the rule "dist"')]);
  project.write({ 'infra/.gitignore': '!/dist/\n!/dist/**\n' });
  expect(await problems()).toEqual([]);
});

test('an edit that would add an ignored file is not saved, and one that removes it is', async () => {
  const { project, options, problems } = repository({
    '.gitignore': 'tmp*\n',
    'infra/clusters/eu/logs.csv': 'name\none\nold\n',
  });
  await problems();
  const added = await runCli(['add', 'eu/logs/tmp1'], options);
  expect(added).toMatchObject({ code: 1, stderr: expect.stringContaining('clusters/eu/logs/tmp1.yaml') });
  expect(project.exists('infra/clusters/eu/logs')).toBe(false);
  project.write({ '.gitignore': 'old*\n' });
  expect(await runCli(['remove', 'eu/logs/old'], options)).toMatchObject({ code: 0 });
});

test.each([
  ['compiled code and leftovers', '*.js\n*.d.ts\n.DS_Store\n'],
  ['the whole project, which was never committed', 'infra\n'],
])('git may ignore %s', async (_what, rules) => {
  const extras = { 'infra/apps/logs/index.d.ts': '', 'infra/dist/eu/.DS_Store': '' };
  expect(await repository({ '.gitignore': rules, ...extras }).problems()).toEqual([]);
});

test.each([
  [
    { '.sourceignore': '# Mine\r\n\r\n*.md\r\nlogs/\r\n' },
    /^\.\.\/\.sourceignore:4 the rule "logs\/" .* dist\/eu\/logs\/one.yaml$/,
  ],
  [{ '.sourceignore': '/*\n!/other\n' }, /:1 the rule "\/\*" makes Flux leave out.* 3 files/],
  [
    { '.sourceignore': '!/infra\n', 'infra/dist/.sourceignore': '/eu/_fleet/sync.yaml' },
    /^dist\/\.sourceignore:1 .* 1 file/,
  ],
  [{ '.sourceignore': '/*\n!/infra/dist/\n' }, undefined],
  [{ '.sourceignore': 'apps\nclusters\n/dist\none.yaml/\n' }, undefined],
])('%j is read as Flux reads it', async (files, expected) => {
  expect(await repository(files).problems()).toEqual(expected ? [expect.stringMatching(expected)] : []);
});

test("Flux's default rules count until there is another, and no rule counts for an artifact", async () => {
  const folder = '.github/fleet';
  expect(await repository({}, { folder }).problems()).toEqual([expect.stringContaining('the default rule ".github/"')]);
  expect(await repository({ '.sourceignore': '*.md' }, { folder }).problems()).toEqual([]);
  expect(await repository({ '.sourceignore': 'dist' }, { delivery: OCI }).problems()).toEqual([]);
});
