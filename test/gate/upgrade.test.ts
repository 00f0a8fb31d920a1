import * as fs from 'node:fs';
import { synthFleet } from 'cdk8s-fleet';
import { ARGO, FLUX, syncFleet, webs } from '../delivery/sync-fleet';
import { project, refusal } from '../output/support';

const pod = (restartPolicy) => ({
  metadata: { labels: { app: 'a' }, annotations: { limit: '10485760' } },
  spec: { restartPolicy, containers: [{ name: 'main', image: 'app:1' }] },
});
const deployment = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'work' },
  spec: { selector: { matchLabels: { app: 'a' } }, template: pod('Always') },
};
const job = (annotations = {}) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name: 'work', annotations },
  spec: { template: pod('Never') },
});
const FLOAT = [/^( +limit:) .*/m, '$1 "1.048576e+07"'] as const;
const RENAMED = [/^ {2}name: work/m, '  name: former'] as const;

/** Leaves dist/ as a version with this header format would have, had it rendered one thing differently. */
function after(format, delivery, extra, [from, to]) {
  const p = project();
  const synth = (values = {}, options = {}) =>
    synthFleet(syncFleet(delivery, webs(1, { extra, ...values }), { root: p.root }), options);
  synth();
  const file = p.dist('eu/web/w0.yaml');
  fs.writeFileSync(
    file,
    fs
      .readFileSync(file, 'utf8')
      .replace(from, to)
      .replace(/format \d+/, `format ${format}`),
  );
  return synth;
}

test.each([
  ['would restart', FLUX, deployment, FLOAT],
  ['would be removed', FLUX, deployment, RENAMED],
  ['would run again', FLUX, job({ 'kustomize.toolkit.fluxcd.io/force': 'enabled' }), FLOAT],
  ['run again under a new name', ARGO, job(), RENAMED],
])('an upgrade alone needs an approval if a workload %s', (effect, delivery, extra, difference) => {
  const synth = after(1, delivery, extra, difference);
  expect(refusal(() => synth())).toMatch(new RegExp(`earlier version.*${effect}`));
  expect(synth({}, { allowHazard: ['eu/web/w0'] }).changed).toEqual(['eu/web/w0']);
});

test.each([
  ['this version wrote the file', 2, deployment, FLOAT, {}],
  ['the values have changed', 1, deployment, FLOAT, { text: 'b' }],
  ['Argo CD ran the Job on every sync', 1, job({ 'helm.sh/hook': 'pre-upgrade' }), RENAMED, {}],
])('no approval is needed if %s', (_case, format, extra, difference, values) => {
  expect(after(format, { ...ARGO, split: 'template' }, extra, difference)(values).changed).toEqual(['eu/web/w0']);
});
