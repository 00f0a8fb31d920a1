import { displaySource } from '../core/call-site';
import { type Problem, warning } from '../core/problem';
import { closest } from '../core/text';
import { groupKindOf } from '../kubernetes/objects';
import type { RenderedCluster } from '../render/model';
import type { RenderRun } from '../render/render-run';

/** Finds misspelt keys in a template's `health`. Any other kind may be one that only some instances have. */
export function checkHealthKinds({ instances }: RenderedCluster, { fleet }: RenderRun): Problem[] {
  return [...fleet.templates].flatMap(([name, template]) => {
    const keys = Object.keys(template.props.health ?? {});
    if (keys.length === 0) return [];
    const objects = instances.flatMap(({ instance, objects }) => (instance.template.name === name ? objects : []));
    const groups = new Map(objects.map((object) => [object.kind, groupKindOf(object)]));
    const kinds = new Set([...groups.keys(), ...objects.map(groupKindOf)]);
    return keys.flatMap((key) => {
      const meant = kinds.has(key) ? undefined : (closest(key, [...kinds]) ?? groups.get(key.split('.')[0] as string));
      if (meant === undefined || keys.includes(meant)) return [];
      const place = displaySource(fleet.folder, template.locate(['health', key]));
      const details = { ...place, field: 'health', hint: `Did you mean "${meant}"?` };
      return [warning(`the template "${name}" has no object of the kind "${key}"`, details)];
    });
  });
}
