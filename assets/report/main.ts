import { Address, hashOf } from './address';
import { watchDeadlines } from './deadlines';
import { h } from './dom';
import { expiringCard } from './expiring';
import { type Fleet, loadFleet } from './fleet';
import { gridCard } from './grid';
import { instanceList } from './instances';
import { masthead } from './masthead';
import { addPanel } from './panel';
import { planCard } from './plan';
import { rolloutsCard } from './rollouts';
import { statusCard } from './status';
import { warningsCard } from './warnings';

function start(fleet: Fleet): void {
  const address = new Address();
  const list = instanceList(fleet, address);
  const plan = fleet.plan && planCard(fleet.plan, list.show);
  const status = fleet.status && statusCard(fleet, fleet.status);
  const [grid, rollouts] = [gridCard(fleet, list.show), rolloutsCard(fleet)];
  const warnings = fleet.problems.length > 0 ? warningsCard(fleet) : undefined;
  const cards = [plan, status, grid, rollouts, warnings, list.element].filter((card) => card !== undefined);
  const overview = h('div.overview', {}, grid, h('div.stack', {}, rollouts, expiringCard(fleet)));
  document.body.append(h('main', {}, masthead(fleet, cards), plan, status, overview, warnings, list.element));
  if (hashOf({ ...address.view, id: undefined }) !== '') list.element.scrollIntoView();

  const dialog = addPanel(fleet, address);
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.ctrlKey || event.metaKey || dialog.open || event.target === list.search) return;
    event.preventDefault();
    list.element.scrollIntoView();
    list.search.focus();
    list.search.select();
  });
  watchDeadlines(fleet.rows, () => {
    document.getElementById('expiring')?.replaceWith(expiringCard(fleet));
    list.redraw();
  });
}

loadFleet()
  .then(start)
  .catch((error: Error) => {
    document.body.append(h('p.empty', { role: 'alert' }, `This report cannot be shown: ${error.message}`));
    throw error;
  });
