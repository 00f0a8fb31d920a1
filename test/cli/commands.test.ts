import { COMMANDS } from '../../lib/main';
import { checkUsage } from '../docs/console';
import { runCli, tempProject } from '../support';

const fleet = (instances: number) => ({
  'clusters/index.ts': `import { defineCluster, defineFleet, defineTemplate, TemplatedDeployment } from 'cdk8s-fleet';
    const web = defineTemplate({ name: 'web', namespace: 'web', render(scope) {
      new TemplatedDeployment(scope, 'main', { image: 'web:1' });
    } });
    const instances = Array.from({ length: ${instances} }, (_, index) => web.instance('i' + index));
    const clusters = ['a', 'b'].map((name) => defineCluster({ name, labels: { name }, instances }));
    export default defineFleet({ name: 'acme', templates: [web], clusters });`,
});

function projectOf(instances: number) {
  const project = tempProject(fleet(instances));
  return { project, cli: (line: string) => runCli(line.split(' '), { cwd: project.root }) };
}

test.each(COMMANDS)('the examples of $name are valid command lines', ({ examples }) => {
  expect(examples).not.toEqual([]);
  const text = examples.map(({ command }) => `cdk8s-fleet ${command}`).join('\n');
  expect(() => checkUsage({ line: 1, language: 'sh', text, marks: {} })).not.toThrow();
});

test('a dry run lists the first changes, and writes nothing', async () => {
  const { project, cli } = projectOf(15);
  const { code, stdout } = await cli('synth --dry-run');
  expect(code).toBe(0);
  expect(stdout).toContain('+ … and 12 more; --json lists them all\n30 instances on 2 clusters: 32 files added. This');
  expect(project.exists('dist')).toBe(false);
});

test('--cluster and --where narrow synth and check', async () => {
  const { cli } = projectOf(1);
  expect(JSON.parse((await cli('synth --cluster a --json')).stdout).added).toEqual(['a/web/i0']);
  expect((await cli('check --where name=a')).code).toBe(0);
  expect((await cli('check --where name=b')).code).toBe(2);
});

test('a mass deletion exits with 3 until it is approved, also against --base', async () => {
  const { project, cli } = projectOf(6);
  await cli('synth');
  project.commit();
  project.write(fleet(1));
  expect(await cli('synth')).toMatchObject({ code: 3, stdout: '' });
  expect((await cli('synth --allow-delete a/web/* --allow-delete b/web/*')).stdout).toContain('10 files removed');
  expect((await cli('check --base HEAD')).code).toBe(3);
});
