import { ApiObject, type ApiObjectMetadataDefinition, type ApiObjectProps, App, JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import { type DataMap, isMap, setOwn } from '../core/data';
import { FleetError, fail } from '../core/errors';
import { error } from '../core/problem';
import type { KubeMetadata, KubeObject } from '../kubernetes/objects';

/** How many resolvers cdk8s gives every App. Any more are the user's, and must see each value. */
const STOCK_RESOLVERS = 3;

/**
 * An `ApiObject` for data that is already in Kubernetes' own format. It skips cdk8s' resolver pass, which costs more
 * than all the rest of a synth, and keeps the `null`s that cdk8s would drop.
 */
export class PlainObject extends ApiObject {
  readonly #data: KubeObject;
  readonly #patches: JsonPatch[] = [];
  readonly #metadata: ApiObjectMetadataDefinition;
  #isMetadataExposed = false;

  static readonly #watchedMetadata: PropertyDescriptor = {
    get(this: PlainObject): ApiObjectMetadataDefinition {
      this.#isMetadataExposed = true;
      return this.#metadata;
    },
  };

  constructor(scope: Construct, id: string, data: KubeObject) {
    super(scope, id, data as ApiObjectProps);
    this.#data = data;
    this.#metadata = this.metadata;
    // Whoever takes `metadata` may change it, and only then is its slow `toJson` needed.
    Object.defineProperty(this, 'metadata', PlainObject.#watchedMetadata);
  }

  override addJsonPatch(...operations: JsonPatch[]): void {
    super.addJsonPatch(...operations);
    this.#patches.push(...operations);
  }

  /** A fresh copy on every call, which the caller may change. */
  override toJson(): KubeObject {
    if (App.of(this).resolvers.length > STOCK_RESOLVERS) return super.toJson() as KubeObject;
    const object = copyData(this.#data) as KubeObject;
    if (this.#isMetadataExposed) object.metadata = this.#metadata.toJson() as KubeMetadata;
    else this.#completeMetadata(object.metadata);
    return this.#patches.length === 0 ? object : (JsonPatch.apply(object, ...this.#patches) as KubeObject);
  }

  #completeMetadata(metadata: KubeMetadata): void {
    const { namespace } = this.#metadata;
    const chartLabels = this.chart.labels;
    metadata.name ??= this.name;
    if (namespace !== undefined) metadata.namespace ??= namespace;
    if (!isEmpty(chartLabels)) metadata.labels = Object.assign(chartLabels, metadata.labels);
    if ('labels' in metadata && isEmpty(metadata.labels)) delete metadata.labels;
    if ('annotations' in metadata && isEmpty(metadata.annotations)) delete metadata.annotations;
  }
}

function isEmpty(map: object | undefined): boolean {
  for (const _key in map) return false;
  return true;
}

function copyData(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copyData);
  if (isMap(value) && typeof value.resolve !== 'function') {
    const copy: DataMap = {};
    for (const key in value) {
      const item = value[key];
      const child = typeof item === 'object' ? copyData(item) : item;
      if (child === undefined) continue;
      // An assignment here is faster than the shared one in `setOwn`, since V8 optimizes it for these keys.
      if (key === '__proto__') setOwn(copy, key, child);
      else copy[key] = child;
    }
    return copy;
  }
  const token = value as { produce?: () => unknown; resolve?: () => unknown };
  if (typeof token.produce === 'function') return copyData(token.produce());
  if (typeof token.resolve === 'function') return copyData(token.resolve());
  return fail(`a manifest cannot hold a ${value.constructor.name}`, {
    hint: "Give plain data as Kubernetes writes it, such as '100m' or '256Mi'.",
  });
}

/** The API objects under a scope, in the order in which they were made, once every construct's own checks pass. */
export function collectApiObjects(scope: Construct): ApiObject[] {
  const constructs = scope.node.findAll();
  const problems = constructs.flatMap((construct) =>
    construct.node.validate().map((message) => error(`the construct "${construct.node.id}" is not valid: ${message}`)),
  );
  if (problems.length > 0) throw new FleetError(problems);
  return constructs.filter((construct): construct is ApiObject => ApiObject.isApiObject(construct));
}
