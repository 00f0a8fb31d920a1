import type { ClusterView } from '../config/context';
import type { Fleet } from '../config/fleet';
import type { Defaults, Instance } from '../config/instance';
import { compareText, isMap, ownValue, type StringMap } from '../core/data';
import type { Problems } from '../core/field';
import { closest, quote } from '../core/text';
import { formatTimestamp, parseTimestamp, TIMESTAMP_RULE } from '../core/time';
import { matches, type Selector } from '../kubernetes/selector';
import { isDefined } from './definitions';
import { Inspection } from './findings';
import type { PlacedInstance } from './model';
import type { Rollout } from './rollout/model';
import { stageOf } from './rollout/stages';

const INSTANCE_KEYS = ['namespace', 'labels', 'annotations', 'values', 'expiresAt', 'patches'];
const NO_LABELS: StringMap = Object.freeze({});

const RESERVED_INSTANCE_NAMES = {
  kustomization: 'Flux and Argo CD would read its file as a kustomization',
  cloudbuild: 'Flux ignores every file named cloudbuild.yaml',
};

/** Templates by name, with their waves and releases. One with errors maps to undefined. */
export type Templates = ReadonlyMap<string, Rollout | undefined>;

/** A placement whose selector has been read. */
export interface ReadPlacement {
  readonly selector: Selector;
  readonly instances: readonly Instance[];
}

export function readPlacements(fleet: Fleet, problems: Problems): ReadPlacement[] {
  const inspect = new Inspection(problems.about(fleet));
  const placements = inspect.list(['placements'], fleet.placements, () => true, 'a map with "where" and "instances"');
  return placements.flatMap((placement, index) => {
    inspect.keys(['placements', index], placement, ['where', 'instances']);
    const selector = inspect.selector(['placements', index, 'where'], placement.where);
    const instances = listInstances(inspect, ['placements', index, 'instances'], placement.instances ?? null);
    return selector ? [{ selector, instances }] : [];
  });
}

export function listInstances(inspect: Inspection, path: (string | number)[], instances: unknown): Instance[] {
  const isInstance = (item: Instance): boolean => isDefined(item) && 'props' in item && 'template' in item;
  return inspect.list(path, instances as Instance[], isInstance, 'the result of template.instance()');
}

/** The instances that placements put on a cluster. */
export function placedBy(placements: readonly ReadPlacement[], cluster: ClusterView): Instance[] {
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
    const id = `${cluster.name}/${instance.template}/${instance.name}`;
    const inspect = new Inspection(problems.about(instance, id));
    const first = seen.get(id);
    if (first === undefined) seen.set(id, instance);
    else
      inspect.error([], `declared twice: here and at ${problems.placeOf(first)}`, 'Remove one of them, or rename it.');

    const rollout = templateOf(instance, templates, inspect);
    inspect.name(['name'], instance.name, RESERVED_INSTANCE_NAMES);
    if (!inspect.expect([], instance.props, isMap(instance.props), 'a map of settings')) continue;
    inspectProps(instance, cluster, inspect);
    const expiresAt = readExpiry(instance.props.expiresAt, inspect);
    if (rollout === undefined || first !== undefined) continue;
    const labels = isMap(instance.props.labels) ? Object.freeze({ ...instance.props.labels }) : NO_LABELS;
    const stage = stageOf(rollout, instance, cluster, labels);
    if (stage === undefined) {
      inspect.error([], 'the instance is in no wave', "End the waves with one that takes the rest: { name: 'rest' }.");
      continue;
    }
    placed.push({
      id,
      name: instance.name,
      template: stage.template,
      stage,
      cluster,
      labels,
      expiresAt,
      declared: instance,
      isValid: inspect.isValid,
    });
  }
  return placed.sort((a, b) => compareText(a.id, b.id));
}

export function templateOf(entry: Instance | Defaults, templates: Templates, inspect: Inspection): Rollout | undefined {
  if (!templates.has(entry.template)) {
    inspect.error([], `the template "${entry.template}" is not in the fleet`, "Add it to the fleet's `templates`.");
  }
  return templates.get(entry.template);
}

function inspectProps({ props, template }: Instance, cluster: ClusterView, inspect: Inspection): void {
  for (const key in props) {
    if (INSTANCE_KEYS.includes(key)) continue;
    const match = closest(key, INSTANCE_KEYS);
    const hint = match ? `Did you mean "${match}"?` : `If it is a value of "${template}", put it under "values".`;
    inspect.error([key], 'an instance has no such setting', hint);
  }
  if (props.namespace !== undefined) inspect.name(['namespace'], props.namespace);
  inspect.labels(props.labels);
  inspect.annotations(props.annotations);
  inspect.expect(['patches'], props.patches, Array.isArray(props.patches), 'a list');
  for (const key in props.labels) {
    const [own, inherited] = [props.labels[key], ownValue(cluster.labels, key)];
    if (inherited === undefined || inherited === own) continue;
    const message = `${quote(own)} contradicts the cluster's label ${key}=${inherited}`;
    inspect.error(['labels', key], message, "Remove the instance's label, or use another key.");
  }
}

function readExpiry(expiresAt: unknown, inspect: Inspection): string | undefined {
  if (expiresAt === undefined) return undefined;
  // A Date from another realm fails `instanceof`, but every Date has `toJSON`.
  const text = (expiresAt as Partial<Date> | null)?.toJSON?.() ?? expiresAt;
  const moment = typeof text === 'string' ? parseTimestamp(text) : undefined;
  if (moment === undefined) inspect.error(['expiresAt'], `${quote(expiresAt)} is not a timestamp`, TIMESTAMP_RULE);
  return moment && formatTimestamp(moment);
}
