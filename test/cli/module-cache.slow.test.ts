import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { REPO, tempProject } from '../support';

const CACHE = `installed/build/.cache/${process.version}-${process.arch}`;

/** It has a copy of the build, so that no other test shares its cache. */
function projectWith(tag: string, files = {}) {
  const project = tempProject({
    'clusters/index.ts': `import { defineFleet } from 'cdk8s-fleet';
      console.log(${tag});
      export default defineFleet({ name: 'acme', templates: [], clusters: [] });`,
    ...files,
  });
  for (const name of ['bin', 'build', 'package.json']) {
    const filter = (file: string) => !file.endsWith('.cache') && !file.endsWith('.d.ts');
    fs.cpSync(path.join(REPO, name), project.path(`installed/${name}`), { recursive: true, filter });
  }
  fs.symlinkSync(path.join(REPO, 'node_modules'), project.path('installed/node_modules'));
  const run = () => {
    const { status, stderr } = spawnSync(process.execPath, ['installed/bin/cdk8s-fleet.js', 'list'], {
      cwd: project.root,
    });
    return `${status} ${stderr}`.trim();
  };
  return { project, run, writtenAt: () => fs.statSync(project.path(CACHE)).mtimeMs };
}

test('compiled code is kept, and is never used for other source or once it is damaged', () => {
  const { project, run, writtenAt } = projectWith("require('tag')", {
    'node_modules/tag/index.js': "module.exports = require('./value');",
    'node_modules/tag/value.js': 'module.exports = 1;',
  });
  expect(run()).toBe('0 1');
  const first = writtenAt();
  expect([run(), writtenAt()]).toEqual(['0 1', first]);
  // V8 itself compares only the length.
  project.edit('node_modules/tag/value.js', '1', '2');
  expect(run()).toBe('0 2');
  project.remove('node_modules/tag/value.js').write({ 'node_modules/tag/value/index.js': 'module.exports = 3;' });
  expect(run()).toBe('0 3');
  const bytes = fs.readFileSync(project.path(CACHE));
  project.write({ [CACHE]: bytes.fill(7, bytes.length >> 1, (bytes.length >> 1) + 50_000) });
  expect(run()).toBe('0 3');
  project.remove('installed/build/.cache').write({ 'installed/build/.cache': 'in the way' });
  expect(run()).toBe('0 3');
});

test("import() works in a package and in the fleet's own code", () => {
  const { run } = projectWith("await require('tag'), typeof (await import(['node', 'os'].join(':'))).EOL", {
    'node_modules/tag/index.js': "module.exports = import('./value.mjs').then((it) => it.default);",
    'node_modules/tag/value.mjs': 'export default 1;',
  });
  expect([run(), run()]).toEqual(['0 1 string', '0 1 string']);
});
