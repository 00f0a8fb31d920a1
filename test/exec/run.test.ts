import { runAll } from '../../lib/exec/run';
import { tempProject } from '../support';

// Two jobs can run at once on a single core too, but `runAll` would not try.
jest.mock('node:os', () => ({ ...jest.requireActual('node:os'), availableParallelism: () => 2 }));

const script = (code: string, input?: string) => ({ args: ['--eval', code], input });

describe('runAll', () => {
  test("gives each job's input to it, and the results in the jobs' order", () => {
    const large = 'é'.repeat(3_000_000);
    const results = runAll(process.execPath, [
      script('setTimeout(() => process.stdin.pipe(process.stdout), 200)', large),
      script('console.error("no"); process.exit(3)', large),
      script('process.kill(process.pid)'),
    ]);
    expect(results.map(({ status, stdout, stderr }) => [status, stdout === large || stdout, stderr])).toEqual([
      [0, true, ''],
      [3, '', 'no'],
      [null, '', ''],
    ]);
  });

  test('runs jobs at the same time', () => {
    const waitFor = (own: string, other: string) =>
      script(`fs.writeFileSync('${own}', '');
        setInterval(() => fs.existsSync('${other}') && process.exit(0), 10);
        setTimeout(() => process.exit(1), 30_000);`);
    const results = runAll(process.execPath, [waitFor('a', 'b'), waitFor('b', 'a')], { cwd: tempProject().root });
    expect(results.map(({ status }) => status)).toEqual([0, 0]);
  });

  test.each([1, 2])('says how to install a missing program, with %i jobs', (length) => {
    const jobs = Array.from({ length }, () => ({ args: [] }));
    expect(() => runAll('no-such-program', jobs, { installHint: 'Ask for it.' })).toThrow(/not installed.*Ask for it/s);
  });
});
