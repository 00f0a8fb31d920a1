import type { Cluster } from '../config/cluster';
import type { ClusterView } from '../config/context';
import type { Fleet } from '../config/fleet';
import type { Defaults, Instance } from '../config/instance';
import { checkInstance, defaultsSchema, isDefaults, isInstance, parseExpiry } from '../config/schemas';
import { compareText, isMap, ownValue, type StringMap } from '../core/data';
import type { Field, Problems } from '../core/field';
import { checkSettings } from '../core/settings';
import { quote } from '../core/text';
import { formatTimestamp } from '../core/time';
import { matches, parseSelector, type Selector } from '../kubernetes/selector';
import { tryParseSelector } from '../kubernetes/settings';
import { usableItems } from './definitions';
import type { DefaultsLayer, PlacedInstance } from './model';
import type { Rollout, Templates } from './rollout/model';
import { stageOf } from './rollout/waves';

const NO_LABELS: StringMap = Object.freeze({});

/** An edit resolves the fleet several times, and the entries of the lists that it leaves alone are the same objects. */
const validInstances = new WeakSet<Instance>();

interface ResolvedPlacement {
  readonly selector: Selector;
  readonly instances: readonly Instance[];
}

export function readPlacements(fleet: Fleet): ResolvedPlacement[] {
  return usableItems(fleet.placements, isMap).flatMap(({ where, instances }) => {
    const selector = tryParseSelector(where);
    return selector ? [{ selector, instances: usableItems(instances, isInstance) }] : [];
  });
}

/** The instances that placements put on a cluster. */
export function placedBy(placements: readonly ResolvedPlacement[], cluster: ClusterView): Instance[] {
  return placements.flatMap(({ selector, instances }) =>
    instances.filter((instance) => matches(selector, cluster.labels, instance.props?.labels ?? NO_LABELS)),
  );
}

/** Checks a cluster's instances, apart from their values, and sorts them by id. */
export function placeInstances(
  declared: readonly Instance[],
  cluster: ClusterView,
  templates: Templates,
  problems: Problems,
): PlacedInstance[] {
  const seen = new Map<string, Instance>();
  const placed: PlacedInstance[] = [];
  for (const instance of declared) {
    const { name, props } = instance;
    const id = `${cluster.name}/${instance.template}/${name}`;
    const field = problems.about(instance, id);
    const first = seen.get(id);
    if (first === undefined) seen.set(id, instance);
    else field.error(`declared twice: here and at ${problems.placeOf(first)}`, 'Remove one of them, or rename it.');

    const rollout = rolloutOf(instance, templates, field, problems);
    const problemsBefore = problems.list.length;
    if (!validInstances.has(instance)) checkInstance(instance, field);
    if (instance.origin && problems.list.length === problemsBefore) validInstances.add(instance);
    if (!isMap(props as unknown)) continue;
    const labels = isMap(props.labels) ? Object.freeze({ ...props.labels }) : NO_LABELS;
    checkClusterLabels(labels, cluster, field);
    if (rollout === undefined || first !== undefined) continue;
    const stage = stageOf(rollout, instance, cluster, labels);
    if (stage === undefined) {
      field.error('the instance is in no wave', "End the waves with one that takes the rest: { name: 'rest' }.");
      continue;
    }
    const expiry = parseExpiry(props.expiresAt);
    const expiresAt = expiry && formatTimestamp(expiry);
    const { template } = stage;
    placed.push({ id, name, template, stage, cluster, labels, expiresAt, declared: instance, isValid: field.isValid });
  }
  return placed.sort((a, b) => compareText(a.id, b.id));
}

function checkClusterLabels(labels: StringMap, cluster: ClusterView, field: Field): void {
  for (const key in labels) {
    const inherited = ownValue(cluster.labels, key);
    if (inherited === undefined || inherited === labels[key]) continue;
    const message = `${quote(labels[key])} contradicts the cluster's label ${key}=${inherited}`;
    field.at('labels').at(key).error(message, "Remove the instance's label, or use another key.");
  }
}

export function readDefaults(
  owner: Fleet | Cluster,
  layer: 'fleet' | 'cluster',
  templates: Templates,
  problems: Problems,
): DefaultsLayer[] {
  return usableItems(owner.defaults, isDefaults).flatMap((entry) => {
    const { locate, madeBy: _madeBy, ...props } = entry;
    const field = problems.aboutDefaults(entry);
    rolloutOf(entry, templates, field, problems);
    checkSettings(defaultsSchema, props, field);
    const { template, values, where } = props;
    return field.isValid ? [{ layer, template, selector: parseSelector(where), values, locate }] : [];
  });
}

function rolloutOf(
  { template, madeBy }: Instance | Defaults,
  templates: Templates,
  field: Field,
  problems: Problems,
): Rollout | undefined {
  if (!templates.has(template)) {
    field.error(`the template "${template}" is not in the fleet`, "Add it to the fleet's `templates`.");
  }
  const rollout = templates.get(template);
  const maker = madeBy?.();
  if (rollout === undefined || maker === undefined || maker.props === rollout.template.props) return rollout;
  const [used, listed] = [maker, rollout.template].map((one) => problems.placeOf(one));
  const message = `this is of the template "${template}" from ${used}, and the fleet has another of that name from ${listed}`;
  field.error(message, "Use the fleet's template, or rename this one and add it to the fleet's `templates`.");
  return undefined;
}
