/** The working copy, in a place that takes a release's name. */
export const HEAD = 'head';

/** On each object of a template that has releases: a release's name, or `head`. */
export const RELEASE_ANNOTATION = 'cdk8s-fleet/release';
/** How many objects an instance has, on one of them, while it soaks on the working copy. */
export const OBJECTS_ANNOTATION = 'cdk8s-fleet/objects';

export function isReleaseName(text: unknown): text is string {
  return typeof text === 'string' && /^v[1-9]\d{0,8}$/.test(text);
}

/** 3 for `v3`. */
export function releaseNumber(release: string): number {
  return Number(release.slice(1));
}

export function releasesFolderOf(template: string): string {
  return `apps/${template}/releases`;
}

export function rolloutFileOf(template: string): string {
  return `apps/${template}/rollout.yaml`;
}

/** The main branch's release may be running already, so it keeps the number. */
export function releaseConflictHint(template: string): string {
  const restore = `git restore --source=origin/main --staged --worktree ${releasesFolderOf(template)} ${rolloutFileOf(template)}`;
  return `Keep the main branch's releases with "${restore}". Then run "cdk8s-fleet release ${template}" again.`;
}

/** Where `release --set` keeps its values. */
export function valuesFileOf(template: string): string {
  return `apps/${template}/release-values.yaml`;
}

/** Where the defaults of the releases of the first format are kept, since a release's folder never changes. */
export function oldDefaultsFileOf(template: string): string {
  return `apps/${template}/old-release-defaults.json`;
}
