import { ApiObject } from 'cdk8s';
import type { TemplatedDeploymentProps } from '../../../constructs/deployment/settings';
import { TemplatedDeployment } from '../../../constructs/deployment/templated-deployment';
import { InstanceChart } from '../../../constructs/instance-chart';
import { canonicalJson } from '../../../core/canonical-json';
import { valueAt } from '../../../core/data';
import { FleetError } from '../../../core/errors';
import { toNamePart } from '../../../kubernetes/names';
import type { KubeObject } from '../../../kubernetes/objects';
import { builtInType, NEWEST_MINOR } from '../../../kubernetes/validation/schema/types';
import {
  Evaluator,
  type Expression,
  expressionAt,
  fieldsOf,
  type InferredTemplate,
  itemsOf,
  type Part,
  someExpression,
  textAt,
} from '../inferred-template';
import { deploymentProps } from './deployment-props';

/** One `new …(scope, id, props)` in `render`. Its `value` is the props. */
export interface ConstructCall extends Part {
  readonly className: 'ApiObject' | 'PlainObject' | 'TemplatedDeployment';
  /** The object that its id is taken from. */
  readonly object: Expression;
}

const LONGEST_ID = 48;
const FIRST_KEYS = ['apiVersion', 'kind', 'metadata'];

const STRING_MAPS = /^(labels|annotations|matchLabels|selector|nodeSelector|limits|requests)$/;
const QUANTITY = /(^|\/)((limits|requests|overhead)\/.+|sizeLimit|divisor)$/;
/** A field that the construct takes, and that is newer than its types. */
const UNTYPED = /(^|\/)workloadRef$/;

/** A construct for each object. With `plain`, none is a `TemplatedDeployment`. */
export function chooseConstructs(inferred: InferredTemplate, plain = false): ConstructCall[] {
  const calls = inferred.objects.map((part) => plainObjectCall(part, inferred));
  return plain ? calls : withTemplatedDeployments(calls, inferred);
}

function plainObjectCall(part: Part, inferred: InferredTemplate): ConstructCall {
  const rank = (key: string): number => (FIRST_KEYS.includes(key) ? FIRST_KEYS.indexOf(key) : FIRST_KEYS.length);
  const fields = (fieldsOf(part.value) ?? []).toSorted((a, b) => rank(a.key) - rank(b.key));
  const value: Expression = { type: 'map', fields };
  return { ...part, className: losesData(value, inferred) ? 'PlainObject' : 'ApiObject', value, object: value };
}

/** cdk8s' `ApiObject` drops nulls, `__proto__` and empty metadata fields, and fails on a key named `constructor`. */
function losesData(object: Expression, inferred: InferredTemplate): boolean {
  return someExpression(object, (expression, keys) => {
    if (keys.at(-1) === '__proto__' || keys.at(-1) === 'constructor') return true;
    const type = typeOf(expression, inferred);
    if (type === 'null' || type === 'data' || type === 'text map') return true;
    const members = fieldsOf(expression) ?? itemsOf(expression);
    return keys[0] === 'metadata' && (type === 'text list' || members?.length === 0);
  });
}

/** Each construct's id is its kind. If several have one kind, the fixed words of the object's name go in front. */
export function constructIds(calls: readonly ConstructCall[]): string[] {
  const kinds = calls.map(({ object }) => idPart(textAt(object, 'kind') ?? '') || 'object');
  const ids = new Set<string>();
  calls.forEach(({ object }, index) => {
    const kind = kinds[index] as string;
    const name = expressionAt(object, 'metadata', 'name');
    const words = name?.type === 'text' ? name.parts.filter((part) => typeof part === 'string') : [textAt(name)];
    const isOnlyOfKind = kinds.indexOf(kind) === kinds.lastIndexOf(kind);
    const stem = isOnlyOfKind ? kind : idPart(`${words.join('-')}-${kind}`);
    let id = stem;
    for (let count = 2; ids.has(id); count++) id = `${stem}-${count}`;
    ids.add(id);
  });
  return [...ids];
}

function idPart(text: string): string {
  return toNamePart(text)
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, LONGEST_ID)
    .replace(/^-|-$/g, '');
}

/** Replaces each Deployment, and one Service, by a `TemplatedDeployment` if that renders the same for every entry. */
function withTemplatedDeployments(plain: readonly ConstructCall[], inferred: InferredTemplate): ConstructCall[] {
  const evaluators = inferred.entries.map((entry) => new Evaluator(inferred, entry));
  const hasConfig = plain.some(({ object }) => (textAt(object, 'kind') ?? 'ConfigMap') === 'ConfigMap');
  const ofKind = (kind: string, calls: readonly ConstructCall[]): ConstructCall[] =>
    calls.filter(({ value }) => textAt(value, 'kind') === kind && compilesAsProps(value, inferred));
  let calls = [...plain];
  for (const deployment of ofKind('Deployment', plain)) {
    const services = ofKind('Service', calls).filter(({ when }) => when === deployment.when);
    const variants = [...services, undefined].flatMap((service) =>
      [true, false].map((hasEnvMap) => ({ service, hasEnvMap })),
    );
    for (const { service, hasEnvMap } of variants) {
      const value = deploymentProps(deployment.value, { service: service?.value, hasEnvMap, hasConfig });
      const call: ConstructCall = { ...deployment, className: 'TemplatedDeployment', value };
      const wanted = service ? [deployment, service] : [deployment];
      if (!hasNumericQuantity(value, inferred) && evaluators.every((one) => rendersSame(call, wanted, one))) {
        calls = calls.filter((other) => other !== service).map((other) => (other === deployment ? call : other));
        break;
      }
    }
  }
  return calls;
}

function typeOf(expression: Expression, { parameters }: InferredTemplate): string | undefined {
  if (expression.type === 'literal') return expression.value === null ? 'null' : typeof expression.value;
  return expression.type === 'value' ? parameters.find(({ key }) => key === expression.key)?.type : undefined;
}

/** Whether the compiler would take the object's fields as props. */
function compilesAsProps(object: Expression, inferred: InferredTemplate): boolean {
  return !someExpression(object, (expression, keys) => {
    const type = typeOf(expression, inferred);
    if (type === 'null' || UNTYPED.test(keys.join('/'))) return true;
    // A value is any string to the compiler, and such a field takes only its choices.
    if (expression.type !== 'literal' && !itemsOf(expression) && hasChoices(object, keys)) return true;
    return type === 'text map' && !STRING_MAPS.test(keys.at(-1) ?? '');
  });
}

function hasChoices(object: Expression, keys: readonly string[]): boolean {
  let type = builtInType(textAt(object, 'apiVersion') ?? '', textAt(object, 'kind') ?? '', NEWEST_MINOR);
  for (const key of keys) {
    type = type?.at(key);
    if (type?.form === 'list') type = type.item;
  }
  return type?.form === 'enum';
}

/** The props' types allow a number as a quantity only in the main container. */
function hasNumericQuantity(props: Expression, inferred: InferredTemplate): boolean {
  return someExpression(props, (expression, keys) => {
    const type = typeOf(expression, inferred);
    return (type === 'number' || type === 'integer') && keys[0] !== 'resources' && QUANTITY.test(keys.join('/'));
  });
}

function rendersSame(call: ConstructCall, wanted: readonly Part[], evaluator: Evaluator): boolean {
  const props = evaluator.part(call) as TemplatedDeploymentProps | undefined;
  if (props === undefined) return true;
  const { namespace, entry } = evaluator;
  const chart = new InstanceChart({ template: 'import', name: entry.name, namespace });
  const objects = wanted.map((part) => evaluator.part(part) as KubeObject);
  try {
    new TemplatedDeployment(chart, 'deployment', props);
  } catch (thrown) {
    if (FleetError.isFleetError(thrown)) return false;
    throw thrown;
  }
  const rendered = chart.node.findAll().filter(ApiObject.isApiObject) as ApiObject[];
  const made = rendered.map((object) => object.toJson());
  const expected = objects.map((object) => ({ ...object, metadata: { namespace, ...object.metadata } }));
  return canonicalJson(made) === canonicalJson(expected) && serviceSelectsPods(objects);
}

/** Whether the Service, if there is one, belongs to this Deployment. */
function serviceSelectsPods([deployment, service]: readonly (KubeObject | undefined)[]): boolean {
  const labels = valueAt(deployment, ['spec', 'template', 'metadata', 'labels']);
  const selector = valueAt(service, ['spec', 'selector']) ?? {};
  return Object.entries(selector).every(([key, value]) => valueAt(labels, [key]) === value);
}
