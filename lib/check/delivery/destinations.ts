import { displaySource } from '../../core/call-site';
import { error, type Problem } from '../../core/problem';
import { destinationOf, OWN_SERVER } from '../../delivery/argo/sync-objects';
import type { ResolvedFleet } from '../../resolve/model';

const HINT = 'Set `destination` on each cluster, not on the fleet, or leave it out.';

/** Finds clusters that one Argo CD would deliver to the same place. */
export function checkDestinations(fleet: ResolvedFleet): Problem[] {
  const users = new Map<string, string>();
  return fleet.clusters.flatMap(({ name, delivery, definition }) => {
    if (delivery?.engine !== 'argo') return [];
    const destination = destinationOf(name, delivery);
    const place = 'name' in destination ? destination.name : destination.server.replace(/\/+$/, '');
    const isHost = place === 'in-cluster' || place === OWN_SERVER;
    const key = `${delivery.host} ${place}`;
    const other = isHost ? delivery.host : (users.get(key) ?? name);
    users.set(key, other);
    if (other === name) return [];
    const message = `the clusters "${other}" and "${name}" have the same destination, so one would get the objects of both`;
    const source = displaySource(fleet.folder, definition.locate(['delivery', 'destination']));
    return [error(message, { ...source, field: 'delivery.destination', hint: HINT })];
  });
}
