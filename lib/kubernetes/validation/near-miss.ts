import editDistance from 'damerau-levenshtein';
import { valueAt } from '../../core/data';
import type { FieldProblem } from '../../core/field';
import { quote } from '../../core/text';
import { isDnsSubdomain } from '../names';
import { groupOf, type KubeObject } from '../objects';
import { builtInKinds } from './schema/types';

interface GroupKind {
  readonly group: string;
  readonly kind: string;
}

/** Words that are added to a built-in group by mistake, and that name no vendor. */
const FILLERS = ['k8s', 'kubernetes', 'api', 'core', 'io', 'com', 'org'];

/**
 * An error if a kind that has no schema here is a slip for one that has, or if no server could have its API version.
 * The server would not know it, and the whole sync would stall.
 */
export function nearMissProblem(
  apiVersion: string,
  kind: string,
  crds: readonly KubeObject[],
): FieldProblem | undefined {
  const group = groupOf(apiVersion);
  const problem = (field: string, message: string, hint: string): FieldProblem => {
    return { severity: 'error', path: [field], message, hint };
  };
  if (!isDnsSubdomain(group) || !/^[a-z](?:[a-z0-9-]*[a-z0-9])?$/.test(apiVersion.slice(group.length + 1))) {
    return problem(
      'apiVersion',
      `${quote(apiVersion)} is not an API version`,
      'Write it in lower case, like example.com/v1.',
    );
  }
  const meant =
    builtIn().find((known) => known.kind === kind && isSlipForBuiltIn(group, known.group)) ??
    crds.map(definedBy).find((known) => isSlipForCustom({ group, kind }, known));
  if (meant === undefined) return undefined;
  const version = apiVersion.slice(group.length + 1);
  const [field, right] =
    meant.kind === kind ? ['apiVersion', meant.group ? `${meant.group}/${version}` : version] : ['kind', meant.kind];
  const hint = `Did you mean ${quote(right)}? If not, add this kind's CustomResourceDefinition to the fleet's \`crds\`.`;
  return problem(field, `no kind ${quote(kind)} is known in ${quote(apiVersion)}`, hint);
}

function builtIn(): GroupKind[] {
  return Object.keys(builtInKinds()).map((key) => {
    const [apiVersion = '', kind = ''] = key.split(' ');
    return { group: groupOf(apiVersion), kind };
  });
}

function definedBy(crd: KubeObject): GroupKind {
  return { group: String(valueAt(crd, ['spec', 'group'])), kind: String(valueAt(crd, ['spec', 'names', 'kind'])) };
}

/** Vendors reuse kinds, as in StatefulSet.apps.kruise.io and Job.batch.volcano.sh, but under their own name. */
function isSlipForBuiltIn(written: string, group: string): boolean {
  const words = [...group.split('.'), ...FILLERS];
  const isNear = group.includes('.') && !written.includes('x-k8s') && distance(written, group) <= 2;
  return isNear || written.split('.').every((word) => words.includes(word));
}

/** One edit only, since TCPRoute and TLSRoute are two apart. Cloud services have short names: ecs.aws… and eks.aws… */
function isSlipForCustom(written: GroupKind, known: GroupKind): boolean {
  if (written.group === known.group) return distance(written.kind.toLowerCase(), known.kind.toLowerCase()) <= 1;
  const [first = '', other = ''] = [written, known].map(({ group }) => group.split('.')[0]);
  const isOtherService = first !== other && first.length <= 4 && other.length <= 4;
  return written.kind === known.kind && !isOtherService && distance(written.group, known.group) === 1;
}

function distance(a: string, b: string): number {
  return Math.abs(a.length - b.length) > 2 ? Infinity : editDistance(a, b).steps;
}
