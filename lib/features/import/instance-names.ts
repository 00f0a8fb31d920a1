import { toNamePart } from '../../kubernetes/names';

/** A name for each path, from its last step. Paths that would share one take as many steps more as tell them apart. */
export function instanceNames(paths: readonly (readonly string[])[]): string[] {
  const depths = paths.map(() => 1);
  for (;;) {
    const names = paths.map((steps, at) => toNamePart(steps.slice(-(depths[at] as number)).join('-')));
    const groups = new Map<string, number[]>();
    names.forEach((name, at) => void groups.set(name, [...(groups.get(name) ?? []), at]));
    const clashing = [...groups.values()].filter((group) => group.length > 1).flat();
    const deeper = clashing.filter((at) => (depths[at] as number) < (paths[at] as string[]).length);
    if (deeper.length === 0) return names;
    for (const at of deeper) depths[at] = (depths[at] as number) + 1;
  }
}
