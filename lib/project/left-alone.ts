import type { FleetView } from '../config/context';
import type { AnyTemplate } from '../config/template';
import { compareText } from '../core/data';
import { fail } from '../core/errors';
import { Problems } from '../core/field';
import { error, type Problem } from '../core/problem';
import { readHeader } from '../formats/header';
import { readOutputObjects } from '../formats/output-reader';
import { OutputFolder } from '../output/output-folder';
import type { PlacedInstance, ResolvedCluster, ResolvedFleet, ResolvedInstance } from '../resolve/model';
import type { Rollout } from '../resolve/rollout/model';
import { unstagedRollouts } from '../resolve/rollout/read-rollout';
import { distOf, type Project } from './project';

const TEMPLATE_FILE = /^(?:apps\/([^/]+)\/|clusters\/[^/]+\/([^/.]+)[/.])/;

/** The name of the template that a problem belongs to, if it can be one's. */
export function templateOf({ template, instance, file }: Problem): string | undefined {
  if (template !== undefined) return template;
  if (instance !== undefined) return instance.split('/')[1];
  const [, ofCode, ofData] = TEMPLATE_FILE.exec(file ?? '') ?? [];
  return ofCode ?? ofData;
}

/** The templates that have errors among the problems, and that could be left alone. Their own settings must be valid. */
export function brokenTemplates(project: Project, problems: readonly Problem[], except: readonly string[]): string[] {
  const names = new Set(problems.filter(({ severity }) => severity === 'error').map(templateOf));
  if (names.size === 0) return [];
  return [...workingCopiesOf(project).keys()].filter(
    (name) => names.has(name) && !except.includes(name) && !project.leftAlone?.has(name),
  );
}

function workingCopiesOf({ fleet, root }: Project): Map<string, Rollout> {
  const rollouts = [...unstagedRollouts(fleet, new Problems(root))];
  return new Map(rollouts.filter((entry): entry is [string, Rollout] => entry[1] !== undefined));
}

/**
 * The fleet with the instances that `dist/` holds in place of those of the templates that are left alone. Without them,
 * their namespaces and their part of the sync objects would go.
 */
export function withStoredInstances(fleet: ResolvedFleet, project: Project): ResolvedFleet {
  const rollouts = new Map([...workingCopiesOf(project)].filter(([name]) => project.leftAlone?.has(name)));
  const dist = new OutputFolder(distOf(project), project.root);
  const isKept = ({ template }: PlacedInstance): boolean => !rollouts.has(template.name);
  const refuse = (name: string): Problem => error(`it reads the template "${name}", which has errors`);
  const clusters = fleet.clusters.map((cluster) => ({
    ...cluster,
    instances: [...cluster.instances.filter(isKept), ...storedOn(cluster, rollouts, dist)].sort((a, b) =>
      compareText(a.id, b.id),
    ),
    expired: cluster.expired.filter(isKept),
  }));
  const view: FleetView = {
    ...fleet.view,
    // The list may lack entries, and whoever renders from it would drop them without a word.
    instances: ((template: AnyTemplate | string, where?: never) => {
      const name = typeof template === 'string' ? template : template.name;
      return rollouts.has(name) ? fail(refuse(name).message) : fleet.view.instances(name, where);
    }) as FleetView['instances'],
  };
  return {
    ...fleet,
    clusters,
    view,
    templates: new Map([...fleet.templates, ...[...rollouts].map(([name, { template }]) => [name, template] as const)]),
    problems: fleet.problems.filter((problem) => !rollouts.has(templateOf(problem) ?? '')),
    resolveInstance(placed, problems): ResolvedInstance | undefined {
      if (isKept(placed)) return fleet.resolveInstance(placed, problems);
      const instance = placed.isValid ? fleet.resolveInstance(placed, []) : undefined;
      if (instance === undefined) problems.push(refuse(placed.template.name));
      return instance;
    },
  };
}

function storedOn(
  cluster: ResolvedCluster,
  rollouts: ReadonlyMap<string, Rollout>,
  dist: OutputFolder,
): PlacedInstance[] {
  const files = dist.read(cluster.name);
  const known = new Map(cluster.instances.map((placed) => [placed.id, placed]));
  return [...files].flatMap(([path, text]): PlacedInstance[] => {
    const [, folder = '', name = ''] = /^([^/]+)\/(?:[^/]+\/)?([^_/][^/]*)\.yaml$/.exec(path) ?? [];
    const rollout = rollouts.get(folder);
    if (rollout === undefined) return [];
    const source = dist.describe(cluster.name, path);
    const objects = readOutputObjects(text, source);
    const used = objects.map(({ kind, metadata }) => (kind === 'Namespace' ? metadata.name : metadata.namespace));
    const namespaces = new Set(used.filter((one): one is string => files.has(`_fleet/namespace-${one}.yaml`)));
    const id = `${cluster.name}/${folder}/${name}`;
    const { template } = rollout;
    const { release, expiresAt } = readHeader(text, source) ?? {};
    const stage = { wave: undefined, release, isHeld: false, template, frozenFolder: undefined, rollout };
    const declared = { template: folder, name, props: {}, locate: template.locate };
    const unread = { id, name, template, stage, cluster: cluster.view, labels: {}, declared, isValid: false };
    return [{ ...(known.get(id) ?? unread), expiresAt, stored: { text, objects, namespaces } }];
  });
}
