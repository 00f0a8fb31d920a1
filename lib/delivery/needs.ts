import { compareText } from '../core/data';
import { definedKinds, isCustom } from '../kubernetes/custom-kinds';
import { groupKindOf, type KubeObject } from '../kubernetes/objects';

/** What delivery needs of a rendered instance, which it cannot import. */
export interface InstanceObjects {
  readonly instance: { readonly name: string; readonly template: TemplateOutline };
  readonly objects: readonly KubeObject[];
}

interface TemplateOutline {
  readonly name: string;
  readonly props: { readonly needs?: readonly (string | { readonly name: string })[] };
}

/** On one cluster, `template` comes after `needed`. */
export interface Need {
  readonly template: string;
  readonly needed: string;
  /** The custom kind that it follows from. A need that the template declares has none. */
  readonly kind?: string;
}

export function declaredNeeds({ props: { needs = [] } }: TemplateOutline): string[] {
  return needs.map((need) => (typeof need === 'string' ? need : need.name));
}

/** One for each pair of templates: declared by a release that is on the cluster, or else shown by a CRD and its user. */
export function needsAmong(instances: readonly InstanceObjects[]): Need[] {
  const needs = new Map<string, Need>();
  const add = (need: Need): void => {
    const key = `${need.template} ${need.needed}`;
    if (!needs.has(key)) needs.set(key, need);
  };
  for (const template of new Set(instances.map(({ instance }) => instance.template))) {
    for (const needed of declaredNeeds(template)) add({ template: template.name, needed });
  }
  const definers = new Map<string, string>();
  for (const { instance, objects } of instances) {
    for (const kind of definedKinds(objects)) definers.set(kind, instance.template.name);
  }
  for (const { instance, objects } of definers.size === 0 ? [] : instances) {
    const template = instance.template.name;
    for (const kind of objects.filter(isCustom).map(groupKindOf)) {
      const needed = definers.get(kind) ?? template;
      if (needed !== template) add({ template, needed, kind });
    }
  }
  return [...needs].sort(([a], [b]) => compareText(a, b)).map(([, need]) => need);
}
