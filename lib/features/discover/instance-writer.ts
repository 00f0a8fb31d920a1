import type { AnyTemplate } from '../../config/template';
import { type DataMap, isMap, ownValue, toJson, valueAt } from '../../core/data';
import { fail } from '../../core/errors';
import { dropIfPromise } from '../../core/thrown';
import { formatTimestamp } from '../../core/time';
import type { ListedEntry } from '../../discovery/instance-source';
import { isEphemeral } from '../../discovery/sources';
import { entriesOf, ownFileOf, ownValuesOf, splitId } from '../../project/entries';
import type { PlacedInstance, ResolvedCluster, ResolvedFleet } from '../../resolve/model';
import { allocatedKeys, allocateValues } from '../instances';
import { after, type Claim, latestDeadline } from './claim';
import { type DiscoveryRun, labelsToStore } from './run';

const MAX_VALUES_LENGTH = 1024 * 1024;

/** Writes the data file of each instance that a source may have. */
export class InstanceWriter {
  private readonly entries: ReadonlyMap<string, PlacedInstance>;
  /** The numbers that this run has handed out, by cluster. */
  private readonly numbers = new Map<string, unknown[]>();

  /** `fleet` has none of the files that this writes. */
  constructor(
    private readonly run: DiscoveryRun,
    private readonly fleet: ResolvedFleet,
  ) {
    this.entries = entriesOf(fleet);
  }

  write(claim: Claim): void {
    const { run } = this;
    try {
      this.writeEntry(claim, claim.row.read());
    } catch (thrown) {
      run.setAside(claim, run.problemsOf(thrown, '`values`'));
    }
  }

  private writeEntry(claim: Claim, entry: ListedEntry): void {
    const { run } = this;
    const { id, source, row } = claim;
    const { now } = run.draft;
    const own = run.owned.get(id);
    const cluster = claim.cluster as ResolvedCluster;
    const since = row.since ?? after(own?.since ? new Date(own.since) : now, 0);
    const latest = latestDeadline(source, since);
    const asked = entry.lifetimeMs === undefined ? entry.expiresAt : after(since, entry.lifetimeMs);
    claim.isShortened = asked !== undefined && latest !== undefined && asked > latest;
    claim.deadline = claim.isShortened ? latest : (asked ?? latest);

    const mark = {
      source: source.name,
      id,
      object: row.object,
      ephemeral: isEphemeral(source) || undefined,
      since: latest && !row.since ? formatTimestamp(since) : undefined,
    };
    const hasExpired = claim.deadline !== undefined && claim.deadline <= now;
    // A file that holds the start of its `ttl` stays, or else the next run would start it again.
    if (hasExpired && !mark.since) {
      if (own) run.draft.edits.write(own.file, null);
      run.record(mark, own ? 'removed' : 'expired', own && 'it has expired');
      return;
    }

    const held = run.heldBack.get(id);
    if (held) {
      run.setAside(claim, held);
      return;
    }
    // An instance may not contradict the labels of its cluster.
    const copied = (entry.copyLabels ?? []).filter((key) => ownValue(cluster.view.labels, key) === undefined);
    const file = own?.file ?? ownFileOf(splitId(id));
    const isChanged = run.write(mark, file, {
      namespace: row.namespace,
      expiresAt: claim.deadline && formatTimestamp(claim.deadline),
      labels: labelsToStore(entry.labels ?? {}, copied, source.labels),
      values: this.withNumbers(claim, cluster, givenValues(entry)),
    });
    if (isChanged) claim.file = file;
    else if (hasExpired) run.record(mark, 'expired');
  }

  /** A new instance gets free numbers for its `allocate` values, as from `add`, and keeps them from then on. */
  private withNumbers({ id, source }: Claim, cluster: ResolvedCluster, given: DataMap): DataMap {
    const template = source.template as AnyTemplate;
    const keys = allocatedKeys(template).filter((key) => ownValue(given, key) === undefined);
    // Nobody would learn the number that a namespace got, and it may open a port.
    if (keys.length === 0 || source.from === 'namespaces') return given;
    const existing = this.entries.get(id);
    if (existing) {
      const stored = ownValuesOf(existing);
      return { ...given, ...defined(Object.fromEntries(keys.map((key) => [key, valueAt(stored, [key])]))) };
    }
    const taken = this.numbers.get(cluster.name) ?? [];
    const allocated = allocateValues({ fleet: this.fleet, cluster, template, name: splitId(id).name }, given, taken);
    this.numbers.set(cluster.name, [...taken, ...Object.values(allocated)]);
    return { ...given, ...allocated };
  }
}

function givenValues(entry: ListedEntry): DataMap {
  const values = entry.values ?? {};
  if (!isMap(values)) {
    dropIfPromise(values);
    fail('`values` gave no map', { hint: 'Return a plain object, and not a promise.' });
  }
  if (toJson(values).length > MAX_VALUES_LENGTH) {
    fail('its values are larger than 1 MiB', { field: 'values', hint: 'Pass a reference to the data instead.' });
  }
  return defined(values);
}

function defined(values: DataMap): DataMap {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
}
