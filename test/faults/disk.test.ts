import { type BusyProject, busyProject, keptFiles, WRITERS } from './commands';
import { CODES, disk, failingFrom } from './failing-disk';

jest.mock('node:fs', () => require('./failing-disk').withFaults(jest.requireActual('node:fs')));

/** `FLEET_TEST_STRIDE=1` fails every call of every command. */
const STRIDE = Number(process.env.FLEET_TEST_STRIDE ?? 13);
/** What a disk that allows no deletion keeps us from clearing. No engine reads it, and the next run clears it. */
const SCRATCH = /\/\.tmp\/|^dist\/\.fleet-stage\/|^fleet-report\.html\.\d+\.new$/;

let t: BusyProject;
beforeAll(async () => {
  t = await busyProject();
});

test.each(Object.entries(WRITERS))('%s on a failing disk says why and loses nothing', async (name, line) => {
  t.reset();
  const before = keptFiles(t.p);
  await failingFrom(Number.POSITIVE_INFINITY, 'ENOSPC', () => t.must(line));
  const { calls } = disk;
  const after = keptFiles(t.p);
  expect(after).not.toEqual(before);

  const faults: string[] = [];
  const step = Math.min(STRIDE, calls);
  for (let n = calls - 1 - (name.length % step); n >= 0; n -= step) {
    const code = CODES[(n + Number(process.env.FLEET_TEST_SEED ?? 0)) % CODES.length];
    t.reset();
    const result = await failingFrom(n, code, () => t.run(line));
    const note = (fault: string) => faults.push(`${code} at call ${n}: ${fault}\n${result.stderr}`);
    const now = keptFiles(t.p);
    const files = Object.keys({ ...before, ...after, ...now }).filter((file) => !SCRATCH.test(file));
    const differing = (other) => files.filter((file) => now[file] !== other[file]);
    for (const file of differing(before)) if (now[file] !== after[file]) note(`${file} is neither old nor new`);
    if (result.code === 0) {
      if (differing(after).length > 0) note('it claims success');
      continue;
    }
    if (result.code !== 1 || !result.stderr.includes(code) || !/writable/.test(result.stderr)) note('no clear message');
    if (code !== 'EROFS' && differing(before).length > 0 && differing(after).length > 0) {
      note(`half done: ${differing(before)}`);
    }
  }
  expect(faults).toEqual([]);
});
