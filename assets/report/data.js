import { badge } from './dom.js';
import { pairs } from './format.js';

const SOON_MS = 7 * 86_400_000;
const TONES = {
  healthy: 'green',
  progressing: 'blue',
  behind: 'amber',
  unhealthy: 'red',
  failed: 'red',
  unknown: 'grey',
  added: 'green',
  changed: 'amber',
};

/** Reads one of the page's blocks of gzipped JSON. */
export function unpack(id) {
  const bytes = Uint8Array.from(atob(document.getElementById(id).textContent), (byte) => byte.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

/** The overview, with each row joined to its plan and live state. */
export async function loadFleet() {
  const fleet = await unpack('data');
  const live = new Map(fleet.status?.flatMap(({ instances }) => instances.map((it) => [it.id, it])));
  const changes = new Map(['added', 'changed'].flatMap((kind) => fleet.plan?.[kind].map((id) => [id, kind]) ?? []));
  const clusterLabels = new Map(fleet.clusters.map(({ name, labels }) => [name, labels]));
  const soon = Date.parse(fleet.now) + SOON_MS;
  for (const row of fleet.rows) {
    [row.cluster, row.template, row.name] = row.id.split('/');
    row.release ??= 'unreleased';
    row.live = live.get(row.id);
    row.change = changes.get(row.id);
    const expiry = row.expired ? 'expired' : Date.parse(row.expiresAt) <= soon && 'expiring';
    row.states = [row.live?.state, row.change, row.held && 'held', expiry].filter(Boolean);
    const labels = pairs({ ...clusterLabels.get(row.cluster), ...row.labels });
    row.text = [row.id, row.namespace, row.wave, row.release, row.values, ...labels].join(' ').toLowerCase();
  }
  const newest = new Map(
    fleet.rollouts.map(({ template, releases, rolledBack }) => [
      template,
      releases.findLast((release) => !rolledBack.includes(release)),
    ]),
  );
  const rolledBack = new Set(fleet.rollouts.flatMap((it) => it.rolledBack.map((name) => `${it.template}/${name}`)));
  return {
    ...fleet,
    clusters: fleet.clusters.toSorted((a, b) => byNumber(a.name, b.name)),
    byId: new Map(fleet.rows.map((row) => [row.id, row])),
    templates: [...new Set(fleet.rows.map((row) => row.template))].sort(),
    toneOf(template, release) {
      if (release === 'unreleased') return 'grey';
      if (release === 'head') return 'blue';
      if (rolledBack.has(`${template}/${release}`)) return 'red';
      return release === newest.get(template) ? 'green' : 'amber';
    },
  };
}

export const stateBadge = (state) => badge(TONES[state] ?? 'violet', state);

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const byNumber = new Intl.Collator('en', { numeric: true }).compare;
