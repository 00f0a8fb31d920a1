import { formatPath, memoize, valueAt } from '../../core/data';
import type { FieldProblem } from '../../core/field';
import { type Problem, warning } from '../../core/problem';
import { oneLine } from '../cel/messages';
import { groupKindOf, groupOf, type KubeObject } from '../objects';
import { checkCustomResource, checkCustomUpdate } from './custom';
import type { Skip } from './custom/rules';
import { KIND_RULES } from './kinds';
import { nearMissProblem } from './near-miss';
import { collect, type Rule } from './rule';
import { checkMetadata } from './rules/metadata';
import { builtInType, metadataType, NEWEST_SERVER, type Type } from './schema/types';
import { availabilityProblem, isBuiltInGroup, nearestMinor, strictnessFor } from './schema/versions';
import { asDecoded, type Strictness, Walk } from './schema/walk';

/** How the objects of one kind and API version are checked. */
interface KindChecks {
  readonly known: boolean;
  readonly strictness: Strictness;
  readonly availability?: FieldProblem;
  readonly type?: Type;
  readonly rule?: Rule;
  readonly crd?: KubeObject;
}

/** What one cluster's API server would say of new objects. Making one is cheap. */
export class ClusterApi {
  readonly minor: number;
  private readonly unchecked = new Map<string, Problem>();
  /** By API version and then by kind, since joining the two for each object is slow. */
  private readonly checksOf = memoize((apiVersion: string) => memoize((kind: string) => this.find(apiVersion, kind)));

  /** `version` is such as `1.33` or `v1.33.4`. Of two CRDs for one kind, the later one is used. */
  constructor(
    version: string | undefined,
    readonly crds: readonly KubeObject[],
  ) {
    this.minor = Number(/\.(\d+)/.exec(version ?? '')?.[1] ?? NEWEST_SERVER);
  }

  /** False for a kind that is neither built in nor has a CRD, and is no slip for one. Only its metadata can be checked. */
  knows({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): boolean {
    return this.checksOf(apiVersion)(kind).known;
  }

  /** Does not change the object. */
  check(object: KubeObject): FieldProblem[] {
    const { strictness, availability, type, rule, crd } = this.checksOf(object.apiVersion)(object.kind);
    const problems: FieldProblem[] = availability ? [availability] : [];
    const walk = new Walk(problems, strictness, object.kind === 'Secret');
    const metadata = type ? undefined : metadataType(nearestMinor(this.minor));
    if (metadata) walk.child('metadata', object.metadata, metadata);
    else walk.value(object, type as Type);
    if (crd) problems.push(...collect(this, (root) => checkCustomResource(object, crd, root, this.skipRuleOf(crd))));
    if (!walk.fits) return problems;

    let decoded = object;
    if (walk.needsDecoding || object.metadata === undefined) {
      const copy = type ? asDecoded(object, type) : { ...object, metadata: asDecoded(object.metadata, metadata) };
      decoded = { metadata: {}, ...(copy as object) } as KubeObject;
    }
    const ofRules = collect(this, (root) => {
      checkMetadata(decoded, root);
      rule?.(decoded as never, root);
    });
    return ofRules.length === 0 ? problems : merge(problems, ofRules);
  }

  /** What a CRD's rules refuse of an update, although both objects are valid as new ones. */
  checkUpdate(before: KubeObject, after: KubeObject): FieldProblem[] {
    const crd = this.crdOf(after);
    return crd ? collect(this, (root) => checkCustomUpdate(before, after, crd, root, this.skipRuleOf(crd))) : [];
  }

  crdOf({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): KubeObject | undefined {
    return this.checksOf(apiVersion)(kind).crd;
  }

  /** One warning for each rule that could not be run so far, on however many objects. */
  get skippedRules(): Problem[] {
    return [...this.unchecked.values()];
  }

  /** Records that a rule of a CRD or of a policy could not be run. */
  skip(owner: string, rule: string, reason: string): void {
    const key = `${owner}\n${rule}`;
    if (this.unchecked.has(key)) return;
    const message = `${owner} has a rule that is not checked, because ${reason}: ${oneLine(rule)}`;
    this.unchecked.set(key, warning(message, { hint: 'Only the cluster can say whether it holds.' }));
  }

  private skipRuleOf(crd: KubeObject): Skip {
    return (rule, reason) => this.skip(`the CRD of ${valueAt(crd, ['spec', 'names', 'kind'])}`, rule, reason);
  }

  private find(apiVersion: string, kind: string): KindChecks {
    const strictness = strictnessFor(apiVersion, kind, this.minor);
    const type = builtInType(apiVersion, kind, nearestMinor(this.minor));
    const crd = type ? undefined : this.crds.findLast((it) => defines(it, groupOf(apiVersion), kind));
    if (crd) return { known: true, strictness, crd };
    if (!type && !isBuiltInGroup(apiVersion)) {
      const availability = nearMissProblem(apiVersion, kind, this.crds);
      return { known: availability !== undefined, strictness, availability };
    }
    const availability = availabilityProblem(apiVersion, kind, this.minor);
    return { known: true, strictness, availability, type, rule: type && KIND_RULES[groupKindOf({ apiVersion, kind })] };
  }
}

function defines(crd: KubeObject, group: string, kind: string): boolean {
  return valueAt(crd, ['spec', 'group']) === group && valueAt(crd, ['spec', 'names', 'kind']) === kind;
}

/** Where the schema and a rule both report a field, only the rule's message is kept, since it is more specific. */
function merge(ofSchema: readonly FieldProblem[], ofRules: readonly FieldProblem[]): FieldProblem[] {
  const placeOf = ({ severity, path }: FieldProblem): string => `${severity} ${formatPath(path)}`;
  const taken = new Set(ofRules.map(placeOf));
  return [...ofSchema.filter((problem) => !taken.has(placeOf(problem))), ...ofRules];
}
