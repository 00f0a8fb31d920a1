import * as path from 'node:path';
import type { Cluster } from '../config/cluster';
import type { Fleet } from '../config/fleet';
import type { Located } from '../config/instance';
import type { AnyTemplate } from '../config/template';
import { isMap } from '../core/data';
import type { Problems } from '../core/field';
import { isKubernetesVersion } from '../kubernetes/objects';
import { inspectDiscovery } from './discovery';
import { Inspection } from './findings';

const FLEET_KEYS = [
  'name',
  'root',
  'templates',
  'clusters',
  'defaults',
  'placements',
  'guard',
  'crds',
  'policies',
  'waves',
  'delivery',
  'discovery',
];
const GUARD_KEYS = ['maxPerCluster', 'maxPercent', 'maxTotal'] as const;
const TEMPLATE_KEYS = [
  'name',
  'namespace',
  'namespacePolicy',
  'exclusive',
  'allowPlainSecrets',
  'waves',
  'values',
  'render',
];
const CLUSTER_KEYS = ['name', 'labels', 'context', 'kubernetesVersion', 'delivery', 'managed', 'defaults', 'instances'];

const RESERVED_TEMPLATE_NAMES = {
  cluster: "clusters/<cluster>/cluster.yaml holds the cluster's settings",
  files: "clusters/<cluster>/files/ holds the cluster's own files",
};

/** Whether something was made by one of the `define` functions. */
export function isDefined(value: Partial<Located>): boolean {
  return typeof value.locate === 'function';
}

export function inspectFleet(fleet: Fleet, problems: Problems): void {
  const inspect = new Inspection(problems.about(fleet));
  inspect.keys([], fleet, FLEET_KEYS);
  inspect.name(['name'], fleet.name);
  const isAbsolute = typeof fleet.root === 'string' && path.isAbsolute(fleet.root);
  inspect.expect(['root'], fleet.root, isAbsolute, "an absolute path, such as path.join(__dirname, '..')");
  inspect.keys(['guard'], fleet.guard, GUARD_KEYS);
  for (const key of GUARD_KEYS) {
    const limit = fleet.guard?.[key];
    inspect.expect(['guard', key], limit, typeof limit === 'number' && limit >= 0, 'a number from 0 up');
  }
  inspectDiscovery(fleet, problems);
}

/** The fleet's templates by name. One with errors maps to undefined, so that its instances add no further noise. */
export function validTemplates(fleet: Fleet, problems: Problems): Map<string, AnyTemplate | undefined> {
  const listed = new Inspection(problems.about(fleet)).list(
    ['templates'],
    fleet.templates,
    isDefined,
    'the result of defineTemplate()',
  );
  const templates = withDistinctNames(listed, 'template', problems);
  return new Map(
    templates.map((template) => [template.name, isValidTemplate(template, problems) ? template : undefined]),
  );
}

export function isValidTemplate(template: AnyTemplate, problems: Problems): boolean {
  const { namespace, namespacePolicy, exclusive, allowPlainSecrets, values, render } = template.props;
  const inspect = new Inspection(problems.about(template));
  inspect.keys([], template.props, TEMPLATE_KEYS);
  inspect.name(['name'], template.name, RESERVED_TEMPLATE_NAMES);
  if (namespace !== undefined && typeof namespace !== 'function') inspect.name(['namespace'], namespace);
  inspect.oneOf(['namespacePolicy'], namespacePolicy, ['keep', 'prune', 'external']);
  inspect.expect(['exclusive'], exclusive, typeof exclusive === 'boolean', 'true or false');
  inspect.expect(['allowPlainSecrets'], allowPlainSecrets, typeof allowPlainSecrets === 'boolean', 'true or false');
  inspect.expect(['render'], render ?? null, typeof render === 'function', 'a function');
  if (values !== undefined && (values?._zod === undefined || typeof values.safeParse !== 'function')) {
    inspect.error(['values'], 'this is not a schema of zod 4', "Give z.object({ … }), with z imported from 'zod' 4.");
  }
  return inspect.isValid;
}

export function validClusters(clusters: readonly Cluster[], problems: Problems): Cluster[] {
  return withDistinctNames(clusters, 'cluster', problems).filter((cluster) => {
    const { context, kubernetesVersion: version, labels, managed } = cluster;
    const inspect = new Inspection(problems.about(cluster));
    inspect.keys([], cluster, CLUSTER_KEYS);
    inspect.name(['name'], cluster.name);
    inspect.labels(labels);
    inspect.expect(['managed'], managed, typeof managed === 'boolean', 'true or false');
    inspect.expect(['context'], context, typeof context === 'string' && context !== '', "a kubeconfig context's name");
    inspect.expect(['kubernetesVersion'], version, isKubernetesVersion(version), "a string such as '1.33'");
    return typeof cluster.name === 'string' && (labels === undefined || isMap(labels));
  });
}

export function withDistinctNames<Item extends Located & { readonly name: string }>(
  items: readonly Item[],
  noun: string,
  problems: Problems,
): Item[] {
  const byName = new Map<string, Item>();
  for (const item of items) {
    const first = byName.get(item.name);
    if (first === undefined) byName.set(item.name, item);
    else {
      const message = `the ${noun} "${item.name}" is in the fleet twice: here and at ${problems.placeOf(first)}`;
      problems.about(item).at('name').error(message, 'Remove one of them, or rename it.');
    }
  }
  return [...byName.values()];
}
