import { spawnSync } from 'node:child_process';

test('right values compile, and misspelt or mistyped ones do not', () => {
  const tsc = spawnSync(process.execPath, [require.resolve('typescript/lib/tsc.js'), '-p', __dirname], {
    encoding: 'utf8',
  });
  expect({ output: tsc.stdout, status: tsc.status }).toEqual({ output: '', status: 0 });
});
