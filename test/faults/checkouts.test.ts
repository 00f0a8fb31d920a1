import * as fs from 'node:fs';
import * as path from 'node:path';
import type { GitAddress } from '../../lib/delivery/settings';
import { gitRevisions } from '../../lib/features/status/git-revisions';
import { OutputFolder } from '../../lib/output/output-folder';
import { exampleProject, runCli, tempProject } from '../support';
import { busyProject, keptFiles, ODD_FOLDER, WRITERS } from './commands';

test('a CRLF clone of the example, in an oddly named subfolder, gives the same results', async () => {
  const plain = exampleProject();
  const origin = tempProject();
  for (const name of ['apps', 'clusters', 'dist', '.fleet', 'package.json', '.gitignore']) {
    fs.cpSync(plain.path(name), origin.path(`${ODD_FOLDER}/${name}`), { recursive: true });
  }
  plain.commit();
  origin.commit();
  const clone = tempProject();
  origin.git('clone', '--quiet', '--config', 'core.autocrlf=true', '.', clone.path('my clone'));
  const root = path.join('my clone', ODD_FOLDER);
  expect(clone.read(`${root}/apps/scratch/start.sh`)).toContain('\r\n');

  async function both(line: string, code = 0) {
    const env = { FLEET_NOW: '2040-01-01T00:00:00Z' };
    const run = (cwd) => runCli([...line.split(' '), '--json'], { cwd, env });
    const expected = await run(plain.root);
    expect({ line, ...expected }).toMatchObject({ code });
    expect({ line, ...(await run(clone.path(root))) }).toEqual({ line, ...expected });
  }
  await both('check --base HEAD');
  await both('add dev/worker/extra --set queue=extra');
  await both('promote worker --offline');
  await both('plan --base HEAD');
  const unix = (project, folder) =>
    project.list(folder).map((file) => [path.relative(folder, file), project.read(file).replaceAll('\r\n', '\n')]);
  for (const folder of ['dist', 'clusters']) expect(unix(clone, `${root}/${folder}`)).toEqual(unix(plain, folder));
  expect(clone.read(`${root}/apps/worker/rollout.yaml`)).not.toMatch(/[^\r]\n/);
});

test('in an oddly named subfolder, every command that writes does what it does at the top', async () => {
  const t = await busyProject();
  const repository = tempProject();
  const filter = (file) => !/\/(\.git|node_modules)$/.test(file);
  fs.cpSync(t.p.root, repository.path(ODD_FOLDER), { recursive: true, filter });
  repository.commit();
  for (const name of ['hold', 'add', 'move', 'expire', 'discover', 'prune', 'release', 'import', 'schemas']) {
    await t.must(WRITERS[name]);
    await t.must(WRITERS[name], repository.path(ODD_FOLDER));
  }
  expect(keptFiles(repository, ODD_FOLDER)).toEqual(keptFiles(t.p));

  repository.commit();
  repository.remove(`${ODD_FOLDER}/dist/us`).remove(`${ODD_FOLDER}/clusters/us`);
  for (const line of ['synth', 'check --base HEAD'])
    expect(await t.run(line, repository.path(ODD_FOLDER))).toMatchObject({ code: 3 });
});

test('status takes a commit as current only if the followed path is that of the subfolder', () => {
  const cluster = `${ODD_FOLDER}/dist/eu`;
  const repository = tempProject({ [`${cluster}/a.yaml`]: 'a: 1\n', 'dist/eu/a.yaml': 'a: 2\n' });
  const commit = repository.commit();
  const disk = new OutputFolder(repository.path(`${ODD_FOLDER}/dist`), repository.path(ODD_FOLDER)).scan('eu');
  const mismatch = (path) => gitRevisions(repository.path(cluster), disk, { path } as GitAddress).mismatch(commit);
  expect([mismatch(cluster), mismatch('dist/eu')?.state]).toEqual([undefined, 'behind']);
});
