import { displaySource } from '../core/call-site';
import { error, type Problem } from '../core/problem';
import { engineNamed } from '../delivery';
import { lateObjects } from '../delivery/late-objects';
import { declaredNeeds } from '../delivery/needs';
import { definedKinds } from '../kubernetes/custom-kinds';
import { type KubeObject, objectName } from '../kubernetes/objects';
import type { RenderedCluster, RenderedInstance } from '../render/model';
import type { RenderRun } from '../render/render-run';

const HINT =
  "Set split: 'template' in the delivery. On a running cluster, deliver that change first, or run bootstrap again.";

/** Finds what a cluster's one sync object would never apply, or would make other templates wait for. */
export function checkIsolation({ cluster, instances }: RenderedCluster, { fleet }: RenderRun): Problem[] {
  const { delivery, name } = cluster;
  if (delivery === undefined || delivery.split !== undefined) return [];
  const { title, ordering } = engineNamed(delivery.engine);
  // One change of a setting cures them all, so each template gets one.
  const problems = new Map<string, Problem>();
  const report = ({ instance }: RenderedInstance, message: string, object?: KubeObject): void => {
    if (problems.has(instance.template.name)) return;
    const place = { ...displaySource(fleet.folder, instance.declared.locate()), instance: instance.id };
    const details = { ...place, ...(object && { object: objectName(object) }), field: 'delivery.split', hint: HINT };
    problems.set(instance.template.name, error(message, details));
  };

  const isShared = instances.some(({ instance }) => instance.template.name !== instances[0]?.instance.template.name);
  for (const holder of isShared ? instances : []) {
    const [needed] = declaredNeeds(holder.instance.template);
    if (needed) report(holder, `it needs "${needed}", and ${title} cannot order templates that share one sync object`);
    for (const object of ordering.waitingAnnotation ? holder.objects : []) {
      const annotation = ordering.waitingAnnotation?.(object);
      if (annotation === undefined) continue;
      report(
        holder,
        `${annotation} makes ${title} wait for health, which would hold up every other template of ${name}`,
        object,
      );
    }
  }

  if (ordering.triesWholeUnitFirst) {
    const defined = new Set(instances.flatMap(({ objects }) => definedKinds(objects)));
    for (const { holder, object, provider, waitsFor } of lateObjects(instances, defined)) {
      if (waitsFor === 'webhook') continue;
      const until =
        waitsFor === 'account' ? 'its ServiceAccount exists' : `${provider.instance.id} runs and makes its CRD`;
      report(
        holder,
        `the server refuses it until ${until}, and ${title} applies nothing of ${name} while one object is refused`,
        object,
      );
    }
  }
  return [...problems.values()];
}
