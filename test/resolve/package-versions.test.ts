import { packageDrift } from '../../lib/resolve/releases/package-versions';
import { tempProject } from '../support';

test.each([
  ['1.2.3', '1.2.0', true],
  ['1.2.3', '1.10.0', true],
  ['1.2.3', '1.3.0-rc.1', true],
  ['0.2.3', '0.2.9', true],
  ['nightly', 'nightly', true],
  ['1.2.3', '1.1.9', false],
  ['1.2.3', '2.2.3', false],
  ['0.2.3', '0.3.0', false],
  ['nightly', '1.0.0', false],
])('a release made with %s is compatible with %s: %s', (then, now, isCompatible) => {
  const { root } = tempProject({ 'apps/a/node_modules/tool/package.json': JSON.stringify({ version: now }) });
  expect(packageDrift({ tool: then }, `${root}/apps/a`)).toEqual(isCompatible ? [] : [`tool ${then} (now ${now})`]);
});
