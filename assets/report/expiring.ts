import { instanceLink } from './badges';
import { deadline, expiryOf, SOON_DAYS } from './deadlines';
import { card, h, some } from './dom';
import type { Fleet, Row } from './fleet';

export function expiringCard(fleet: Fleet): HTMLElement {
  const isPast = (row: Row): number => Number(expiryOf(row) === 'expired');
  const timeOf = ({ expiresAt = '' }: Row): number => Date.parse(expiresAt);
  const rows = fleet.rows.filter(expiryOf).sort((a, b) => isPast(a) - isPast(b) || timeOf(a) - timeOf(b));
  const line = (row: Row): HTMLElement => h('div.item.spread', {}, instanceLink(row.id), deadline(row));
  const none = h('p.item.quiet', {}, `Nothing expires within ${SOON_DAYS} days.`);
  return card('expiring', 'Expiring soon', undefined, rows.length > 0 ? some(rows, line, 5) : none);
}
