import { loadFleet } from './data.js';
import { detail } from './detail.js';
import { h } from './dom.js';
import { number, timestamp } from './format.js';
import { grid } from './grid.js';
import { instances } from './instances.js';
import { expiring, rollouts } from './rollouts.js';
import { plan, status, warnings } from './sections.js';

function masthead(fleet) {
  const { length: clusters } = fleet.clusters;
  const share = clusters < fleet.clustersInFleet ? ` of ${number(fleet.clustersInFleet)}` : '';
  const figures = Object.entries({
    Clusters: number(clusters) + share,
    Templates: number(fleet.templates.length),
    Instances: number(fleet.rows.filter((row) => !row.expired).length),
    'Rolling out': number(fleet.rollouts.filter((rollout) => rollout.next).length),
  }).map(([term, figure]) => h('div', {}, h('dt', {}, term), h('dd', {}, figure)));
  const title = h('div', {}, h('h1', {}, fleet.name), h('p.quiet', {}, `Fleet report · ${timestamp(fleet.now)}`));
  return h('header.masthead', {}, title, h('dl', {}, figures));
}

function start(fleet) {
  const list = instances(fleet);
  const { dialog, follow } = detail(fleet);
  const main = h(
    'main',
    {},
    masthead(fleet),
    fleet.plan && plan(fleet),
    fleet.status && status(fleet),
    h('div.overview', {}, grid(fleet, list.show), h('div.stack', {}, rollouts(fleet), expiring(fleet))),
    fleet.problems.length > 0 && warnings(fleet),
    list.element,
  );
  document.body.append(main, dialog);
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.ctrlKey || event.metaKey || dialog.open || event.target === list.search) return;
    event.preventDefault();
    list.element.scrollIntoView();
    list.search.focus();
    list.search.select();
  });
  return follow();
}

loadFleet()
  .then(start)
  .catch((error) => {
    document.body.append(h('p.empty', { role: 'alert' }, `This report cannot be shown: ${error.message}`));
    throw error;
  });
