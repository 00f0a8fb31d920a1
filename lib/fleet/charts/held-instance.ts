import { ApiObject, type ApiObjectMetadataDefinition, JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import type { InstanceChart } from '../../constructs/instance-chart';
import { append } from '../../core/data';
import { fail, messageOf } from '../../core/errors';
import { INSTANCE_LABEL, type KubeObject, objectName, TEMPLATE_LABEL } from '../../kubernetes/objects';
import { objectsOf } from '../../render/render-instance';
import type { ResolvedInstance } from '../../resolve/model';

/** The constructs that a template made for one instance, open to the user's changes until they are written. */
export class HeldInstance {
  readonly #patches = new Map<ApiObject, JsonPatch[]>();

  constructor(
    readonly instance: ResolvedInstance,
    readonly scope: InstanceChart,
  ) {}

  /**
   * Makes the constructs children of `folder`. They keep their own App and path, since cdk8s-plus hashes the path into
   * selectors, and so they are listed there without having been made there.
   */
  attachTo(folder: Construct): void {
    const { scope, instance } = this;
    (folder.node as unknown as { addChild(child: Construct, id: string): void }).addChild(scope, instance.name);
    scope.amend = (apiObject, object) => this.#applyPatches(apiObject, object);
    for (const apiObject of this.#apiObjects()) this.#showAsWritten(apiObject);
  }

  /** The user reads and patches an object as it is in `dist/`, with all that the fleet adds to it. */
  #showAsWritten(apiObject: ApiObject): void {
    const { scope, instance } = this;
    const toJson = apiObject.toJson.bind(apiObject);
    apiObject.toJson = (): unknown =>
      scope.isFinishing ? toJson() : (objectsOf(scope, instance)[this.#apiObjects().indexOf(apiObject)] ?? toJson());
    apiObject.addJsonPatch = (...operations): void => {
      for (const operation of operations) append(this.#patches, apiObject, operation);
    };

    const { get, value } = Object.getOwnPropertyDescriptor(apiObject, 'metadata') as PropertyDescriptor;
    let isLabelled = false;
    const metadata = (): ApiObjectMetadataDefinition => {
      const definition: ApiObjectMetadataDefinition = get?.call(apiObject) ?? value;
      if (isLabelled || scope.isFinishing) return definition;
      isLabelled = true;
      const labels = { ...instance.labels, [TEMPLATE_LABEL]: instance.template.name, [INSTANCE_LABEL]: instance.name };
      for (const [key, label] of Object.entries(labels)) definition.addLabel(key, label);
      return definition;
    };
    Object.defineProperty(apiObject, 'metadata', { get: metadata });
  }

  #applyPatches(apiObject: ApiObject, object: KubeObject): KubeObject {
    const patches = this.#patches.get(apiObject);
    if (patches === undefined) return object;
    const name = objectName(object);
    try {
      return JsonPatch.apply(object, ...patches) as KubeObject;
    } catch (thrown) {
      // The other lines print the whole object, which may be a Secret.
      return fail(`a JsonPatch that was added through the ClusterFleet fails: ${messageOf(thrown).split('\n')[0]}`, {
        object: name,
        hint: 'Correct its path, or leave this object out.',
      });
    }
  }

  #apiObjects(): ApiObject[] {
    return this.scope.node.findAll().filter((construct): construct is ApiObject => ApiObject.isApiObject(construct));
  }
}
