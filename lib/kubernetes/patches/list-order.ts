import type { DataMap } from '../../core/data';

/**
 * The order that kubectl gives a merged list. Items that the patch names come in the patch's order. Another goes
 * before one of those only if the old list had it so; a new item therefore goes as early as it can.
 */
export function interleave<T>(old: readonly T[], named: readonly T[]): T[] {
  const others = old.filter((item) => !named.includes(item));
  const ordered: T[] = [];
  for (const item of named) {
    while (others.length > 0 && old.indexOf(others[0] as T) < old.indexOf(item)) ordered.push(others.shift() as T);
    ordered.push(item);
  }
  return [...ordered, ...others];
}

/**
 * The order for `env`, where kubectl's would put a new variable before the ones it uses. Old variables keep their
 * places and new ones follow, except that whatever a patched variable uses is moved in front of it.
 */
export function orderVariables(old: readonly DataMap[], named: readonly DataMap[]): DataMap[] {
  const all = [...new Set([...old, ...named])];
  const seen = new Set<DataMap>();
  const ordered: DataMap[] = [];
  const place = (variable: DataMap): void => {
    if (seen.has(variable)) return;
    seen.add(variable);
    // To a variable that the patch leaves alone, one that came later was plain text and stays so.
    const visible = named.includes(variable) ? all : all.slice(0, all.indexOf(variable));
    const text = typeof variable.value === 'string' ? variable.value : '';
    for (const [, name] of text.matchAll(/\$\$|\$\(([^)]+)\)/g)) {
      const used = visible.find((other) => other.name === name);
      if (used !== undefined) place(used);
    }
    ordered.push(variable);
  };
  all.forEach(place);
  return ordered;
}
