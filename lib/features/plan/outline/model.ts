/**
 * A plan as people read it. The text, the Markdown and the report's page each draw every section of it, and know
 * nothing else of the plan. So what is added here shows in all three.
 */
export interface Outline {
  /** What was compared with: a git ref, or `dist/`. */
  readonly baseline: string;
  /** Such as `2 added, 9,800 changed, 0 removed, leaving 10,000 instances on 100 clusters`. */
  readonly totals: string;
  /** What matters most comes first. */
  readonly parts: readonly Part[];
}

/** The sections on one subject. */
export interface Part {
  readonly subject: 'gate' | 'hazards' | 'dry runs' | 'removals' | 'restarts' | 'images' | 'releases' | 'changes';
  /** Set if it can have any number of sections, so that a view may have to leave some out. It must then say so. */
  readonly mayBeCut?: true;
  readonly sections: readonly Section[];
}

/** Only `title` is free of the user's text. */
export interface Section {
  readonly title: string;
  readonly tone?: 'good' | 'warning' | 'danger';
  /** A remark on the title, such as how many there are on each cluster. */
  readonly aside?: string;
  /** The instances and shared files that it is about. */
  readonly ids: readonly string[];
  readonly lines: readonly Line[];
  /** For a view that may cut the section: what each line is about, in a word. It is empty for a remark. */
  readonly gists?: readonly string[];
}

/** How much a view shows. */
export interface Detail {
  /** Shortens no list and no path. */
  readonly isFull: boolean;
  /** Shows groups that differ only in their values as one, by an example. */
  readonly mergesVariants: boolean;
  /** How many characters of a value it shows. */
  readonly valueWidth: number;
  /** How many changed lines of a text it shows. */
  readonly diffLines: number;
}

export const FULL: Detail = { isFull: true, mergesVariants: false, valueWidth: Infinity, diffLines: Infinity };

/** Its first character decides its colour, as in a diff. */
export type Line = `${'+' | '-' | '~' | '!' | ' '}${string}`;
