import { ApiObject } from 'cdk8s';
import type { TemplatedDeploymentProps } from '../../../constructs/deployment/settings';
import { TemplatedDeployment } from '../../../constructs/deployment/templated-deployment';
import { InstanceChart } from '../../../constructs/instance-chart';
import { canonicalJson } from '../../../core/canonical-json';
import { valueAt } from '../../../core/data';
import { FleetError } from '../../../core/errors';
import type { KubeObject } from '../../../kubernetes/objects';
import type { Expression, Inference, Part } from '../model';
import type { Creation } from './constructs';
import { deploymentProps } from './deployment-props';
import { Evaluator } from './evaluate';
import { holds, textAt } from './expressions';

const STRING_MAPS = /^(labels|annotations|matchLabels|selector|nodeSelector|limits|requests)$/;
const QUANTITY = /(^|\/)((limits|requests|overhead)\/.+|sizeLimit|divisor)$/;
/** Fields that are newer than the `kubernetes-types` behind the construct's props. */
const UNTYPED =
  /(^|\/)(hostnameOverride|workloadRef|restartPolicyRules|fileKeyRef|stopSignal|supplementalGroupsPolicy|seLinuxChangePolicy|podCertificate|resourceClaimName|resourceClaimTemplateName|volumes\/image|template\/spec\/resources)$/;

/** Makes each Deployment, with one Service, a `TemplatedDeployment` if that renders the same for every entry. */
export function withDeployments(plain: readonly Creation[], inference: Inference): Creation[] {
  const evaluators = inference.entries.map((entry) => new Evaluator(inference, entry));
  const hasConfig = plain.some(({ object }) => (textAt(object, 'kind') ?? 'ConfigMap') === 'ConfigMap');
  const typed = (kind: string, creations: readonly Creation[]): Creation[] =>
    creations.filter(({ value }) => textAt(value, 'kind') === kind && isTyped(value, inference));
  let creations = [...plain];
  for (const deployment of typed('Deployment', plain)) {
    const services = typed('Service', creations).filter(({ when }) => when === deployment.when);
    const forms = [...services, undefined].flatMap((service) =>
      [true, false].map((hasEnvMap) => ({ service, hasEnvMap })),
    );
    for (const { service, hasEnvMap } of forms) {
      const value = deploymentProps(deployment.value, { service: service?.value, hasEnvMap, hasConfig });
      const creation: Creation = { ...deployment, className: 'TemplatedDeployment', value };
      const wanted = service ? [deployment, service] : [deployment];
      if (!hasNumericQuantity(value, inference) && evaluators.every((one) => rendersSame(creation, wanted, one))) {
        creations = creations
          .filter((other) => other !== service)
          .map((other) => (other === deployment ? creation : other));
        break;
      }
    }
  }
  return creations;
}

function typeOf(expression: Expression, { parameters }: Inference): string | undefined {
  if (expression.type === 'literal') return expression.value === null ? 'null' : typeof expression.value;
  return expression.type === 'value' ? parameters.find(({ key }) => key === expression.key)?.type : undefined;
}

/** Whether the compiler would take the object's fields as props. */
function isTyped(object: Expression, inference: Inference): boolean {
  return !holds(object, (expression, keys) => {
    const type = typeOf(expression, inference);
    return (
      type === 'null' || (type === 'text map' && !STRING_MAPS.test(keys.at(-1) ?? '')) || UNTYPED.test(keys.join('/'))
    );
  });
}

/** Only the main container's quantities are typed as numbers too. */
function hasNumericQuantity(props: Expression, inference: Inference): boolean {
  return holds(
    props,
    (expression, keys) =>
      keys[0] !== 'resources' &&
      QUANTITY.test(keys.join('/')) &&
      /^(number|integer)$/.test(typeOf(expression, inference) ?? ''),
  );
}

function rendersSame(creation: Creation, wanted: readonly Part[], evaluator: Evaluator): boolean {
  const props = evaluator.part(creation) as TemplatedDeploymentProps | undefined;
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
  const expected = objects.map((object) => ({ ...object, metadata: { namespace, ...object.metadata } }));
  return canonicalJson(rendered.map((object) => object.toJson())) === canonicalJson(expected) && selects(objects);
}

/** Whether the Service, if there is one, belongs to this Deployment. */
function selects([deployment, service]: readonly (KubeObject | undefined)[]): boolean {
  const labels = valueAt(deployment, ['spec', 'template', 'metadata', 'labels']);
  const selector = valueAt(service, ['spec', 'selector']) ?? {};
  return Object.entries(selector).every(([key, value]) => valueAt(labels, [key]) === value);
}
