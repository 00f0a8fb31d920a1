import { formatPath, valueAt } from '../../core/data';
import { groupKindOf, groupOf, type KubeObject } from '../objects';
import { type Fault, Field, type Rule } from './field';
import { KIND_RULES } from './rules/kinds';
import { checkMetadata } from './rules/metadata';
import { WORKLOAD_RULES } from './rules/workloads';
import { asDecoded } from './schema/as-decoded';
import { availabilityFault, isBuiltInGroup } from './schema/availability';
import { NEWEST_MINOR } from './schema/format';
import { nearestMinor, strictnessFor } from './schema/strictness';
import { builtInType, metadataType, type Type } from './schema/types';
import { type Strictness, Walk } from './schema/walk';

/** How the objects of one kind and API version are checked. */
interface KindChecks {
  readonly known: boolean;
  readonly strictness: Strictness;
  readonly availability?: Fault;
  readonly type?: Type;
  readonly rule?: Rule;
  readonly crd?: KubeObject;
}

/** Shared by all clusters, by minor version, API version and kind. */
const builtIns = new Map<string, KindChecks>();

/** What one cluster's API server would say of new objects. Making one is cheap. */
export class ClusterApi {
  readonly minor: number;
  private readonly kinds = new Map<string, Map<string, KindChecks>>();

  /** `version` is such as `1.33` or `v1.33.4`. Of two CRDs for one kind, the later counts. */
  constructor(
    version: string | undefined,
    readonly crds: readonly KubeObject[],
  ) {
    this.minor = Number(/\.(\d+)/.exec(version ?? '')?.[1] ?? NEWEST_MINOR);
  }

  /** False for a kind that is neither built in nor has a CRD. Only its metadata can be checked. */
  knows(object: KubeObject): boolean {
    return this.checksOf(object).known;
  }

  /** Leaves the object as it is. */
  check(object: KubeObject): Fault[] {
    const { strictness, availability, type, rule, crd } = this.checksOf(object);
    const faults: Fault[] = availability ? [availability] : [];
    const walk = new Walk(faults, strictness, object.kind === 'Secret');
    const metadata = type ? undefined : metadataType(nearestMinor(this.minor));
    if (metadata) walk.child('metadata', object.metadata, metadata);
    else walk.value(object, type as Type);
    if (crd) {
      const { checkCustomResource } = require('./custom/custom-kind') as typeof import('./custom/custom-kind');
      checkCustomResource(object, crd, faults, this.minor);
    }
    if (!walk.fits) return faults;

    let clean = object;
    if (walk.needsDecoding || object.metadata === undefined) {
      const copy = type ? asDecoded(object, type) : { ...object, metadata: asDecoded(object.metadata, metadata) };
      clean = { metadata: {}, ...(copy as object) } as KubeObject;
    }
    const broken: Fault[] = [];
    const root = Field.root(broken, this.minor);
    checkMetadata(clean, root);
    rule?.(clean as never, root);
    return broken.length === 0 ? faults : merge(faults, broken);
  }

  private checksOf({ apiVersion, kind }: KubeObject): KindChecks {
    let byKind = this.kinds.get(apiVersion);
    if (byKind === undefined) {
      byKind = new Map();
      this.kinds.set(apiVersion, byKind);
    }
    let checks = byKind.get(kind);
    if (checks === undefined) {
      checks = builtInChecks(apiVersion, kind, this.minor);
      const crd = checks.type ? undefined : this.crds.findLast((it) => defines(it, groupOf(apiVersion), kind));
      if (crd) checks = { known: true, strictness: checks.strictness, crd };
      byKind.set(kind, checks);
    }
    return checks;
  }
}

function builtInChecks(apiVersion: string, kind: string, minor: number): KindChecks {
  const key = `${minor} ${apiVersion} ${kind}`;
  let checks = builtIns.get(key);
  if (checks === undefined) {
    const type = builtInType(apiVersion, kind, nearestMinor(minor));
    const known = type !== undefined || isBuiltInGroup(apiVersion);
    const groupKind = groupKindOf({ apiVersion, kind });
    checks = {
      known,
      strictness: strictnessFor(apiVersion, kind, minor),
      availability: known ? availabilityFault(apiVersion, kind, minor) : undefined,
      type,
      rule: type && (WORKLOAD_RULES[groupKind] ?? KIND_RULES[groupKind]),
    };
    builtIns.set(key, checks);
  }
  return checks;
}

function defines(crd: KubeObject, group: string, kind: string): boolean {
  return valueAt(crd, ['spec', 'group']) === group && valueAt(crd, ['spec', 'names', 'kind']) === kind;
}

/** Where the schema and a rule find the same fault with a field, the rule's message is enough: it knows more. */
function merge(ofSchema: readonly Fault[], ofRules: readonly Fault[]): Fault[] {
  const samePlace = (a: Fault, b: Fault): boolean => formatPath(a.path) === formatPath(b.path);
  const kept = ofSchema.filter(
    (fault) => !ofRules.some((it) => samePlace(it, fault) && it.severity === fault.severity),
  );
  return [...kept, ...ofRules];
}
