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
}

/** Its first character decides its colour, as in a diff. */
export type Line = `${'+' | '-' | '~' | '!' | ' '}${string}`;
