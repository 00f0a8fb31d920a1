import { groupBy } from '../../core/data';
import type { Problem } from '../../core/problem';
import { type Difference, diffValues } from '../../kubernetes/diff-values';
import { groupKindOf, type KubeObject, objectName } from '../../kubernetes/objects';
import type { CommandOptions } from '../../project/options';
import { RELEASE_ANNOTATION } from '../../resolve/releases/names';
import { type ExplainResult, explain } from './explain';

export interface CompareOptions extends CommandOptions {
  /** Two ids, each as `<cluster>/<template>/<name>`. */
  readonly first: string;
  readonly second: string;
}

/** A side that lacks the field is absent. */
export interface ComparedField {
  readonly path: string;
  readonly first?: unknown;
  readonly second?: unknown;
}

/** An object that differs, as `Kind/namespace/name` on each side that has it. */
export interface ComparedObject {
  readonly first?: string;
  readonly second?: string;
  readonly fields: readonly ComparedField[];
}

export interface CompareResult {
  readonly first: string;
  readonly second: string;
  readonly isSame: boolean;
  /** Those of `template`, `release`, `wave`, `held`, `namespace`, `expiresAt` and `labels` that differ. */
  readonly settings: readonly ComparedField[];
  /** Secret values are hidden on both sides, and so are not compared. */
  readonly values: readonly ComparedField[];
  readonly objects: readonly ComparedObject[];
  readonly problems: readonly Problem[];
}

/** Annotations that only repeat other differences. */
const DERIVED = new RegExp(`^(?:${RELEASE_ANNOTATION}|cdk8s-fleet/config-hash|checksum/.*)$`);

export async function compare({ first, second, ...options }: CompareOptions): Promise<CompareResult> {
  const a = await explain({ ...options, id: first });
  const b = await explain({ ...options, id: second });
  const settingsOf = ({ template, release, wave, held, namespace, expiresAt, labels }: ExplainResult): object => ({
    ...{ template, release, wave, held },
    ...{ namespace, expiresAt, labels },
  });
  const settings = diffValues(settingsOf(a), settingsOf(b)).map(toField);
  const values = diffValues(a.values, b.values).map(toField);
  const objects = pairObjects(a, b).flatMap(([left, right]): ComparedObject[] => {
    const names = { first: left && objectName(left), second: right && objectName(right) };
    if (!left || !right) return [{ ...names, fields: [] }];
    const fields = diffValues(left, right, left).filter(
      (it) => !DERIVED.test(`${it.field.at(-1)}`) && !isOwnName(it, a, b),
    );
    return fields.length > 0 ? [{ ...names, fields: fields.map(toField) }] : [];
  });
  const problems = [...new Map([...a.problems, ...b.problems].map((it) => [JSON.stringify(it), it])).values()];
  const isSame = settings.length + values.length + objects.length === 0;
  return { first: a.id, second: b.id, isSame, settings, values, objects, problems };
}

function toField({ path, before, after }: Difference): ComparedField {
  return { path, first: before, second: after };
}

/** By kind and by name apart from the instance's own, and then each kind's only leftover with the other side's. */
function pairObjects(a: ExplainResult, b: ExplainResult): (readonly [KubeObject?, KubeObject?])[] {
  const all = [a, b].flatMap((side, index) => side.objects.map((object) => ({ object, index, side })));
  const named = groupBy(
    all,
    ({ object, side }) => `${groupKindOf(object)}/${withoutOwn(object.metadata.name, [side.name])}`,
  );
  const isPair = (group: typeof all): boolean => group.length === 2 && group[0]?.index !== group[1]?.index;
  const rest = groupBy(named.filter((group) => !isPair(group)).flat(), ({ object }) => groupKindOf(object));
  return [
    ...named.filter(isPair),
    ...rest.flatMap((group) => (isPair(group) ? [group] : group.map((one) => [one]))),
  ].map(
    (group) => [0, 1].map((index) => group.find((one) => one.index === index)?.object) as [KubeObject?, KubeObject?],
  );
}

/** Whether a name or a label differs only by each instance's own name or namespace, as it always will. */
function isOwnName({ field, before, after }: Difference, a: ExplainResult, b: ExplainResult): boolean {
  const isNaming = field.some((key) => /^(?:metadata|selector)$/.test(`${key}`) && field.at(-2) !== 'annotations');
  if (!(isNaming || /^name$|Name$/.test(`${field.at(-1)}`))) return false;
  if (typeof before !== 'string' || typeof after !== 'string') return false;
  return withoutOwn(before, [a.namespace, a.name]) === withoutOwn(after, [b.namespace, b.name]);
}

function withoutOwn(text: string, names: readonly string[]): string {
  return text.replace(new RegExp(`(?<![a-z\\d])(?:${names.join('|').replaceAll('.', '\\.')})(?![a-z\\d])`, 'g'), '\0');
}
