import { runCli } from '../../support';
import { webProject } from './release-fleet';

const manifest = (name, more = {}) => JSON.stringify({ name, version: '1.0.0', ...more });
const PACKAGE = {
  'node_modules/@acme/web/package.json': manifest('@acme/web', { peerDependencies: { 'cdk8s-fleet': '*' } }),
  'node_modules/@acme/web/assets/page.html': 'page one',
  'node_modules/@acme/web/index.js': `const { ApiObject } = require('cdk8s');
exports.web = require('cdk8s-fleet').defineTemplate({
  name: 'web',
  render(scope) {
    const page = require('node:fs').readFileSync(__dirname + '/assets/page.html', 'utf8');
    const data = { code: 'code one', page, own: require('own'), shared: require('shared') };
    new ApiObject(scope, 'main', { apiVersion: 'v1', kind: 'ConfigMap', data });
  },
});`,
  'node_modules/@acme/web/node_modules/own/package.json': manifest('own'),
  'node_modules/@acme/web/node_modules/own/index.js': "module.exports = 'its own dependency';",
  'node_modules/shared/package.json': manifest('shared'),
  'node_modules/shared/index.js': "module.exports = 'a shared dependency';",
};

test('a release holds the code and the files of a package of templates, so that an upgrade goes wave by wave', async () => {
  const project = webProject({ ...PACKAGE, 'apps/web/index.ts': "export { web as default } from '@acme/web';" });
  const cli = (...args) => runCli(args, { cwd: project.root });
  expect(await cli('release', 'web')).toMatchObject({ code: 0 });
  expect(project.read('apps/web/releases/v1/template.cjs')).not.toContain('a shared dependency');
  const before = project.read('dist/prod/web/b.yaml');
  expect(before).toMatch(/code one\s+own: its own dependency\s+page: page one\s+shared: a shared dependency/);

  project.edit('node_modules/@acme/web/index.js', 'code one', 'code two');
  project.write({ 'node_modules/@acme/web/assets/page.html': 'page two' });
  expect(await cli('synth')).toMatchObject({ code: 0 });
  expect(project.read('dist/canary/web/a.yaml')).toContain('page two');
  expect(project.read('dist/prod/web/b.yaml')).toBe(before);
  expect(project.read('apps/web/releases/v1/template.cjs')).toContain('code one');
});
