import { types } from 'node:util';
import type { Discovery } from '../config/discovery';
import type { Fleet } from '../config/fleet';
import type { Problems } from '../core/field';
import { isLabelKey } from '../kubernetes/names';
import { Inspection } from './findings';

const INVENTORY = {
  required: ['context'],
  optional: ['namespace', 'selector', 'copyLabels', 'managed', 'clusterName'],
};
const SETTINGS: Record<Discovery['from'], { required: string[]; optional: string[] }> = {
  sveltos: INVENTORY,
  'cluster-api': INVENTORY,
  argo: INVENTORY,
  kubeconfig: { required: ['contexts'], optional: ['managed', 'clusterName'] },
  namespaces: { required: ['template', 'selector'], optional: ['where', 'copyLabels', 'values'] },
};

/** Checks the fleet's `discovery`, so that a mistake shows in review and not in a scheduled run. */
export function inspectDiscovery(fleet: Fleet, problems: Problems): void {
  const sources = new Inspection(problems.about(fleet)).list(
    ['discovery'],
    fleet.discovery,
    () => true,
    'a map with "name" and "from"',
  );
  sources.forEach((source, index) => {
    const path = ['discovery', index];
    const inspect = new Inspection(problems.about(fleet));
    inspect.name([...path, 'name'], source.name);
    if (sources.slice(0, index).some(({ name }) => name === source.name)) {
      inspect.error([...path, 'name'], `two sources are named "${source.name}"`, 'Rename one of them.');
    }
    inspect.oneOf([...path, 'from'], source.from ?? null, Object.keys(SETTINGS));
    if (!Object.hasOwn(SETTINGS, source.from)) return;

    const { required, optional } = SETTINGS[source.from];
    const given: Record<string, unknown> = { ...source };
    inspect.keys(path, source, ['name', 'from', 'labels', ...required, ...optional]);
    for (const key of required.filter((one) => given[one] === undefined)) {
      inspect.error([...path, key], `a source from "${source.from}" needs \`${key}\``, `Give \`${key}\`.`);
    }
    const expect = (key: string, isRight: (value: unknown) => boolean, expected: string): boolean =>
      inspect.expect([...path, key], given[key], isRight(given[key]), expected);
    expect('context', (value) => typeof value === 'string' && value !== '', "a kubeconfig context's name");
    expect('contexts', types.isRegExp, 'a regular expression such as /^prod-/');
    expect('managed', (value) => typeof value === 'boolean', 'true or false');
    expect('copyLabels', areLabelKeys, 'a list of label keys');
    expect(
      'template',
      (value) => [fleet.templates].flat().some((one) => one === value),
      "one of the fleet's `templates`",
    );
    for (const key of ['clusterName', 'values']) expect(key, (value) => typeof value === 'function', 'a function');
    if (given.namespace !== undefined) inspect.name([...path, 'namespace'], given.namespace);
    inspectLabels(fleet, index, source, problems);
    if (source.from === 'kubeconfig') return;

    const selector = inspect.selector([...path, 'selector'], source.selector);
    if (source.from !== 'namespaces') return;
    inspect.selector([...path, 'where'], source.where);
    if (source.selector !== undefined && selector?.length === 0) {
      inspect.error([...path, 'selector'], 'this would pick every namespace', 'Name a label, such as "tenant=true".');
    }
  });
}

function areLabelKeys(keys: unknown): boolean {
  return Array.isArray(keys) && keys.every((key) => typeof key === 'string' && isLabelKey(key));
}

function inspectLabels(fleet: Fleet, index: number, source: Discovery, problems: Problems): void {
  const { list } = problems;
  const before = list.length;
  new Inspection(problems.about(fleet)).labels(source.labels);
  for (const problem of list.splice(before)) {
    list.push({ ...problem, field: `discovery[${index}].${problem.field}` });
  }
}
