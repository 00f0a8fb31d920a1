import type { LimitRange, LimitRangeItem, ResourceQuota } from 'kubernetes-types/core/v1';
import type { DataMap } from '../../../core/data';
import { quote } from '../../../core/text';
import { parseQuantity } from '../../quantity';
import { OPERATORS } from '../../selector';
import type { Field } from '../rule';
import { checkFormat, type Format, needFormat, QUALIFIED_NAME } from '../rules/formats';
import { checkChoice, checkDistinct, each, forbid, need, needChoice } from '../rules/values';

const COUNTED =
  /^(?:pods|services(?:\.nodeports|\.loadbalancers)?|replicationcontrollers|resourcequotas|secrets|configmaps|persistentvolumeclaims)$/;
const COMPUTE = /^(?:(?:requests|limits)\.)?(?:cpu|memory)$/;
const STORED = /^(?:(?:(?:requests|limits)\.)?ephemeral-storage|requests\.storage)$/;
const HUGE_PAGES = /^(?:requests\.)?hugepages-/;
const SCOPES = [
  'Terminating',
  'NotTerminating',
  'BestEffort',
  'NotBestEffort',
  'PriorityClass',
  'CrossNamespacePodAffinity',
  'VolumeAttributesClass',
];

const isStandard = (name: string): boolean =>
  [COUNTED, COMPUTE, STORED, HUGE_PAGES].some((pattern) => pattern.test(name));
const isExtended = (name: string): boolean =>
  name.includes('/') && !name.includes('kubernetes.io/') && !name.startsWith('requests.');

function resourceFormat(examples: string, test: (name: string) => boolean): Format {
  return {
    noun: 'resource name',
    hint: `Use a name such as ${examples}.`,
    test: (name) => QUALIFIED_NAME.test(name) && test(name),
  };
}

const QUOTA_RESOURCE = resourceFormat(
  'requests.cpu, limits.memory, pods or count/deployments.apps',
  (name) => name.includes('/') || isStandard(name),
);
const ANY_RESOURCE = resourceFormat(
  'cpu, memory or storage',
  (name) => name === 'storage' || QUOTA_RESOURCE.test(name),
);
export const CONTAINER_RESOURCE = resourceFormat(
  'cpu, memory, ephemeral-storage or example.com/gpu',
  (name) => /^(?:cpu|memory|ephemeral-storage)$|^hugepages-|kubernetes\.io\//.test(name) || isExtended(name),
);
const LIMIT_TYPE: Format = {
  noun: 'limit type',
  hint: 'Use Container, Pod or PersistentVolumeClaim.',
  test: (type) => /^(?:Container|Pod|PersistentVolumeClaim)$|\//.test(type) && QUALIFIED_NAME.test(type),
};

export function checkAmounts(amounts: Readonly<DataMap> | undefined, format: Format, field: Field): void {
  for (const [name, quantity] of Object.entries(amounts ?? {})) {
    checkFormat(name, format, field.at(name));
    const amount = parseQuantity(quantity) ?? 0;
    const isFraction = Math.ceil(amount * 1000) % 1000 !== 0 && !Number.isInteger(amount);
    if (amount < 0) field.at(name).error(`${quote(quantity)} is negative`, 'Use zero or more.');
    else if (isFraction && (COUNTED.test(name) || isExtended(name))) {
      field.at(name).error(`${quote(quantity)} is not a whole number`, `Count ${name} in whole units.`);
    }
  }
}

export function checkResourceQuota({ spec = {} }: ResourceQuota, root: Field): void {
  const field = root.at('spec');
  const resources = Object.keys(spec.hard ?? {});
  checkAmounts(spec.hard, QUOTA_RESOURCE, field.at('hard'));
  each(spec.scopes, field.at('scopes'), (scope, place) => checkScope(scope, resources, place));
  checkOpposites(spec.scopes ?? [], field.at('scopes'));
  const expressions = spec.scopeSelector?.matchExpressions ?? [];
  const list = field.at('scopeSelector').at('matchExpressions');
  each(expressions, list, ({ scopeName, operator, values }, place) => {
    checkScope(scopeName, resources, place.at('scopeName'));
    needChoice(operator, scopeName?.endsWith('Class') ? OPERATORS : ['Exists'], place.at('operator'));
    if (operator?.endsWith('In')) need(values, place.at('values'), `Give ${operator} at least one value.`);
    else forbid(values?.length, place.at('values'), 'unless the operator is In or NotIn');
  });
  const selected = expressions.map(({ scopeName }) => scopeName);
  checkOpposites(selected, list);
}

function checkScope(scope: string, resources: readonly string[], field: Field): void {
  checkChoice(scope ?? '', SCOPES, field);
  const fits = (name: string): boolean =>
    scope === 'VolumeAttributesClass'
      ? name === 'persistentvolumeclaims' || name === 'requests.storage'
      : name === 'pods' || (scope !== 'BestEffort' && COMPUTE.test(name));
  const unsupported = resources.find((name) => isStandard(name) && !fits(name));
  if (!unsupported || !SCOPES.includes(scope)) return;
  const hint = `Move ${unsupported} to a quota without this scope.`;
  field.error(`the scope ${scope} does not apply to ${unsupported}`, hint);
}

function checkOpposites(scopes: readonly string[], field: Field): void {
  for (const scope of scopes) {
    if (scopes.includes(`Not${scope}`))
      field.error(`${scope} and Not${scope} exclude each other`, 'Make a quota for each.');
  }
}

export function checkLimitRange({ spec }: LimitRange, root: Field): void {
  const field = root.at('spec').at('limits');
  checkDistinct(spec?.limits, field, ({ type }) => type, 'type');
  each(spec?.limits, field, (item, place) => {
    needFormat(item.type, LIMIT_TYPE, place.at('type'));
    const format = item.type === 'Pod' || item.type === 'Container' ? CONTAINER_RESOURCE : ANY_RESOURCE;
    const names = new Set<string>();
    for (const key of [...ASCENDING, 'maxLimitRequestRatio'] as const) {
      for (const name in item[key]) {
        checkFormat(name, format, place.at(key).at(name));
        forbid(item.type === 'Pod' && key.startsWith('default'), place.at(key), 'when the type is Pod');
        names.add(name);
      }
    }
    if (item.type === 'PersistentVolumeClaim')
      need(item.min?.storage ?? item.max?.storage, place.at('max').at('storage'), 'Set min.storage or max.storage.');
    for (const name of names) checkLimits(item, name, place);
  });
}

const ASCENDING = ['min', 'defaultRequest', 'default', 'max'] as const;

/** An absent amount is NaN, so that no comparison with it holds. */
function checkLimits(item: LimitRangeItem, name: string, field: Field): void {
  const amountOf = (key: Exclude<keyof LimitRangeItem, 'type'>): number => parseQuantity(item[key]?.[name]) ?? NaN;
  ASCENDING.forEach((key, index) => {
    const lower = ASCENDING.slice(index + 1).find((later) => amountOf(later) < amountOf(key));
    if (lower === undefined) return;
    const message = `${key} ${item[key]?.[name]} is above ${lower} ${item[lower]?.[name]}`;
    field.at(key).at(name).error(message, 'Keep min ≤ defaultRequest ≤ default ≤ max.');
  });
  const [min, max, ratio] = [amountOf('min'), amountOf('max'), amountOf('maxLimitRequestRatio')];
  if (ratio < 1 || (min && ratio > (max / min) * (1 + 1e-9))) {
    const hint = 'Use at least 1, and at most max divided by min.';
    field.at('maxLimitRequestRatio').at(name).error(`the ratio ${ratio} is out of range`, hint);
  }
  const limit = item.type === 'Container' && item.default?.[name] === undefined ? max : amountOf('default');
  if ((isExtended(name) || name.startsWith('hugepages-')) && Math.abs(amountOf('defaultRequest') - limit) > 0) {
    const hint = 'Make defaultRequest and default the same.';
    field.at('defaultRequest').at(name).error(`${name} cannot be overcommitted`, hint);
  }
}
