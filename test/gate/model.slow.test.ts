import { gatedFleet } from './fleet';
import { listsOf, play, randomHistories } from './model';

test('no harm passes without its approval, and ordinary edits need none', async () => {
  const outcomes: string[] = [];
  for (const history of randomHistories(5)) {
    const fleet = await gatedFleet(listsOf(history.start));
    const merge = async () => {
      const { code } = await fleet.cli(['check', '--base', 'base']);
      if (code === 0) fleet.project.git('tag', '--force', 'base');
      return code;
    };
    outcomes.push(...(await play(fleet, history, merge)));
  }
  expect([...new Set(outcomes)].sort()).toEqual(['publish 0', 'publish 3', 'write 0', 'write 3']);
}, 600_000);
