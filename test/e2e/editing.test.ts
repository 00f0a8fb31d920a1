import { execFile } from 'node:child_process';
import * as path from 'node:path';
import { promisify } from 'node:util';
import { editProject } from '../features/instances/support';
import { REPO } from '../support';

test('twenty adds at once all arrive, each with a node port of its own', async () => {
  const p = editProject();
  const cli = (...args) =>
    promisify(execFile)(process.execPath, [path.join(REPO, 'bin/cdk8s-fleet.js'), ...args], { cwd: p.root });
  const runs = await Promise.all(Array.from({ length: 20 }, (_, index) => cli('add', `eu/box/n${index}`, '--json')));
  const ports = runs.map(({ stdout }) => JSON.parse(stdout).nodePorts[0].nodePort);
  expect(ports.sort()).toEqual(Array.from({ length: 20 }, (_, index) => 30100 + index));
  expect([p.list('clusters/eu/box').length, p.list('dist/eu/box').length]).toEqual([20, 20]);
  await cli('check');
  await expect(cli('add', 'eu/box/more')).rejects.toThrow('every number from 30100 to 30119 is taken');
}, 180_000);
