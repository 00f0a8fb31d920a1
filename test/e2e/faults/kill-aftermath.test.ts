import { runCli } from '../../support';
import { findKillPoints, kill } from './kill-run';
import { committedFleet, LATER, must, NOW } from './kill-scenarios';

const LIST = 'clusters/early/web.yaml';

/** A project in which the command has saved its sources, and no output. */
async function interrupted(command: string, prepare = async (_project) => {}) {
  const project = await committedFleet('registry.example.com/fleet');
  await prepare(project);
  project.commit();
  const [args, env] = [command.split(' '), { FLEET_NOW: NOW }];
  const points = await findKillPoints(project, args, env);
  project.remove('.fleet').git('reset', '--hard');
  project.git('clean', '-fd');
  // Making .fleet/ is part of the first step, so the steps keep their numbers.
  await kill(project, args, env, points.filter(({ call }) => call.includes('.fleet-stage'))[0]);
  expect(project.git('status', '--porcelain')).toMatch(/^M (clusters|apps)\/\S+$/);
  return { project, synth: async () => (await runCli(['synth'], { cwd: project.root })).code };
}

test("a killed remove's approval ends when its file changes, and with the next full synth", async () => {
  const { project, synth } = await interrupted('remove early/web/b', async (project) => {
    project.edit('clusters/index.ts', 'templates:', 'guard: { maxTotal: 0 }, templates:');
  });
  const saved = project.read(LIST);
  project.write({ [LIST]: `# Edited.\n${saved}` });
  expect(await synth()).toBe(3);

  project.write({ [LIST]: saved });
  await must(project, 'synth --cluster late');
  expect(await synth()).toBe(0);

  project.git('restore', '.');
  expect(await synth()).toBe(0);
  project.write({ [LIST]: saved });
  expect(await synth()).toBe(3);
});

test('a killed promote is finished once, with a warning, and the next wave then waits for a whole soak', async () => {
  const { project } = await interrupted('promote web --offline', async (project) => {
    await must(project, 'release web');
    await must(project.edit('apps/web/index.ts', 'web:1', 'web:2'), 'release web');
  });
  for (const flags of [' --force --reason again --dry-run', ' --offline']) {
    expect(JSON.parse(await must(project, `promote web --json${flags}`, LATER))).toMatchObject({
      promoted: [{ wave: 'early', release: 'v2', previous: 'v1' }],
      problems: expect.arrayContaining([expect.objectContaining({ message: expect.stringContaining('interrupted') })]),
    });
  }
  await expect(must(project, 'promote web --offline', LATER)).rejects.toThrow('lasts until 2030-01-02T04:00:00Z');
  expect(await must(project, 'promote web --offline', '2030-01-02T04:00:00Z')).toContain('"rest" goes from v1 to v2');
});
