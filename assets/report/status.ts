import { mention, stateBadge } from './badges';
import { card, h, listTable, some } from './dom';
import type { Fleet } from './fleet';
import { count, number } from './format';
import type { ClusterStatus } from './model';

const HEADINGS = ['Cluster', 'State', 'Healthy', 'Wanted', 'Applied', 'Reason'];

const isHealthy = ({ state }: Pick<ClusterStatus, 'state'>): boolean => state === 'healthy';

export function describeHealth(status: readonly ClusterStatus[]): string {
  return `${number(status.filter(isHealthy).length)} of ${count(status.length, 'cluster')} healthy`;
}

export function statusCard(fleet: Fleet, status: readonly ClusterStatus[]): HTMLElement {
  const revision = (text?: string): HTMLElement =>
    h('td.mono.named', {}, text?.replace(/([0-9a-f]{12})[0-9a-f]{28,}$/, '$1'));
  const error = ({ instance, object, sync, message }: ClusterStatus['errors'][number]): HTMLElement =>
    h('p.quiet', {}, mention(fleet, instance ?? object ?? sync), `: ${message}`);
  const lines = status
    .toSorted((a, b) => Number(isHealthy(a)) - Number(isHealthy(b)))
    .map(({ name, state, reason, wanted, applied, errors, instances }) =>
      h(
        'tr',
        {},
        h('th', { scope: 'row' }, name),
        h('td', {}, stateBadge(state)),
        h('td.named', {}, `${number(instances.filter(isHealthy).length)} of ${number(instances.length)}`),
        [revision(wanted), revision(applied)],
        h('td.prose', {}, reason, some(errors, error, 3)),
      ),
    );
  const list = listTable(HEADINGS, lines);
  const tally = h('small', {}, describeHealth(status));
  return card('status', 'Live status', tally, h('div.scroll.capped', { tabindex: 0 }, list));
}
