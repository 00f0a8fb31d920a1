import { runInThisContext } from 'node:vm';
import { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';
import { fail } from '../core/errors';

/** Where cdk8s names its classes. Unlike `instanceof`, it holds for a second copy of cdk8s. */
const CLASS_INFO = Symbol.for('jsii.rtti');

/**
 * Without a `namespace`, cdk8s' own `Helm` renders for `default`, or for whichever namespace the kubeconfig names. It
 * keeps none of its props, so the only way to tell is to render it again with another namespace in helm's environment.
 */
export function refuseHelmWithoutNamespace(scope: Construct, namespace: string, renderAgain: () => Construct): void {
  const charts = scope.node.findAll().filter(isStockHelm);
  if (charts.length === 0) return;
  const again = withHelmNamespace(namespace, renderAgain).node.findAll().filter(isStockHelm);
  const misplaced = charts.find((chart, index) => textOf(chart) !== textOf(again[index]));
  if (misplaced === undefined) return;
  fail(`cdk8s' Helm construct "${misplaced.node.id}" is not rendered for the namespace "${namespace}"`, {
    hint: 'Use HelmChart from cdk8s-fleet, or give Helm a `namespace`. If it has one, its chart makes random values: set them.',
  });
}

function isStockHelm(construct: Construct): boolean {
  if (!('releaseName' in construct)) return false;
  for (let type = construct.constructor; type; type = Object.getPrototypeOf(type)) {
    if ((type as { [CLASS_INFO]?: { fqn: string } })[CLASS_INFO]?.fqn === 'cdk8s.Helm') return true;
  }
  return false;
}

function textOf(chart: Construct | undefined): string {
  return JSON.stringify(chart?.node.children.map((child) => ApiObject.isApiObject(child) && child.toJson()));
}

function withHelmNamespace<Result>(namespace: string, work: () => Result): Result {
  // Under jest, `process.env` is a copy that programs do not inherit.
  const env = runInThisContext('process.env') as NodeJS.ProcessEnv;
  const before = env.HELM_NAMESPACE;
  env.HELM_NAMESPACE = namespace;
  try {
    return work();
  } finally {
    if (before === undefined) delete env.HELM_NAMESPACE;
    else env.HELM_NAMESPACE = before;
  }
}
