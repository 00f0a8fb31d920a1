import { synth } from '../../lib/fleet/synth';
import { withLock } from '../../lib/output/lock';
import { busyProject, keptFiles, WRITERS } from './commands';

test("a synth that loaded the fleet's code before an import changed it deletes nothing", async () => {
  const { p, must, reset } = await busyProject();
  await must(WRITERS.import);
  const imported = p.tree();
  const expected = keptFiles(p);
  reset();
  p.edit('clusters/index.ts', /$/, 'globalThis.onFleetLoaded();\n');

  const [waiting] = await withLock(p.root, async () => {
    const loaded = new Promise((onFleetLoaded) => Object.assign(globalThis, { onFleetLoaded }));
    const started = synth({ cwd: p.root });
    await loaded;
    p.write(imported).remove('dist/us/web/d.yaml');
    return [started];
  });
  await expect(waiting).rejects.toThrow(/clusters\/eu\/shop\.yaml/);
  expect(keptFiles(p)).toEqual(expected);
  await must('check');
});
