import { isGenerated } from './header';

// Git writes its marks at the start of a line, where generated YAML never has these characters.
const CONFLICT =
  /^<{7}(?: .*)?\n([\s\S]*?)(?:^\|{7}(?: .*)?\n[\s\S]*?)?^={7}\n([\s\S]*?)^>{7}(?: .*)?(?:\n|$(?![\s\S]))/gm;
const SEPARATOR = '\n---\n';

/**
 * A generated file with git's conflict marks, as the objects of both sides together. It differs from any file that a
 * synth writes, and so is always replaced. Any other text is returned as it is.
 */
export function withBothSides(text: string): string {
  if (!text.includes('<<<<<<<')) return text;
  const sides = ['$1', '$2'].map((side) => text.replace(CONFLICT, side)).filter(isGenerated);
  if (sides.length === 0 || sides[0] === text) return text;
  const [first = [], second = []] = sides.map((side) => side.trimEnd().split(SEPARATOR));
  return `${[...new Set([...first, ...second.slice(1)])].join(SEPARATOR)}\n# This file has a merge conflict.\n`;
}
