/** Beyond this many pairs of lines, all between the common start and the common end count as replaced. */
const MAX_CELLS = 4_000_000;

/** The lines that differ between two texts, each after `-` or `+`. */
export function diffLines(before: string, after: string): string[] {
  const old = before.split('\n');
  const now = after.split('\n');
  let start = 0;
  while (start < old.length && old[start] === now[start]) start++;
  while (old.length > start && now.length > start && old.at(-1) === now.at(-1)) {
    old.pop();
    now.pop();
  }
  const [from, to] = [old.slice(start), now.slice(start)];
  if (from.length * to.length > MAX_CELLS) return [...from.map((line) => `-${line}`), ...to.map((line) => `+${line}`)];

  const width = to.length + 1;
  const table = new Uint16Array((from.length + 1) * width);
  const commonFrom = (i: number, j: number): number => table[i * width + j] as number;
  for (let i = from.length - 1; i >= 0; i--) {
    for (let j = to.length - 1; j >= 0; j--) {
      table[i * width + j] =
        from[i] === to[j] ? commonFrom(i + 1, j + 1) + 1 : Math.max(commonFrom(i + 1, j), commonFrom(i, j + 1));
    }
  }
  const lines: string[] = [];
  for (let i = 0, j = 0; i < from.length || j < to.length; ) {
    if (from[i] === to[j]) [i, j] = [i + 1, j + 1];
    else if (j === to.length || (i < from.length && commonFrom(i + 1, j) >= commonFrom(i, j + 1))) {
      lines.push(`-${from[i++]}`);
    } else lines.push(`+${to[j++]}`);
  }
  return lines;
}
