import { append } from '../core/data';
import { fail } from '../core/errors';
import { idMatcher, isIdGlob, splitIdGlobs } from '../core/id-glob';
import { quote } from '../core/text';
import type { Finding } from './findings';

/**
 * Approves what the gate would refuse. Each list holds id globs, which may end in a kind, such as
 * `prod-eu/worker/*:ConfigMap`. They add to the `FLEET_ALLOW_…` variables and to the trailers of commits.
 */
export interface ApprovalOptions {
  /** Removals over the limits. */
  readonly allowDelete?: readonly string[];
  /** Removals and updates that destroy data. It approves the removals as well. */
  readonly allowDataLoss?: readonly string[];
  /** Updates that the server refuses, and outages. */
  readonly allowHazard?: readonly string[];
  /** Restarts in later waves that no promotion has led to. */
  readonly allowUnstaged?: readonly string[];
}

export type Approval = 'delete' | 'data-loss' | 'hazard' | 'unstaged';

export interface Spelling {
  readonly option: keyof ApprovalOptions;
  readonly flag: string;
  readonly variable: string;
  readonly trailer: string;
}

/** Each class of finding, and how it is approved. Data loss is first, since it makes other approvals needless. */
export const APPROVALS: ReadonlyMap<Approval, Spelling> = new Map([
  ['data-loss', spelling('allowDataLoss', 'Allow-Data-Loss')],
  ['delete', spelling('allowDelete', 'Allow-Delete')],
  ['hazard', spelling('allowHazard', 'Allow-Hazard')],
  ['unstaged', spelling('allowUnstaged', 'Allow-Unstaged')],
]);

function spelling(option: keyof ApprovalOptions, trailer: string): Spelling {
  const variable = `FLEET_${trailer.toUpperCase().replaceAll('-', '_')}`;
  return { option, trailer, variable, flag: `--${trailer.toLowerCase()}` };
}

/** The approvals among a command's options. */
export function approvalsIn(options: ApprovalOptions): ApprovalOptions {
  return Object.fromEntries([...APPROVALS.values()].map(({ option }) => [option, options[option]]));
}

/** Whether someone has approved a finding for an id, which is the finding's own or that of one of its owners. */
export type Grant = (finding: Finding, id: string) => boolean;

const GLOB = /^([^:]*)(?::([a-z][a-z\d]*))?$/i;

/** The ids and the kind of a glob, or nothing if the text is no glob. */
export function splitGlob(text: string): { readonly ids: string; readonly kind: string } | undefined {
  const [, ids = '', kind = ''] = GLOB.exec(text) ?? [];
  return isIdGlob(ids) ? { ids, kind: kind.toLowerCase() } : undefined;
}

export function grantOf(approval: Approval, globs: readonly string[]): Grant {
  const byKind = new Map<string, string[]>();
  for (const glob of globs) {
    const hint = 'Write <cluster>/<template>/<name>, with * for any text and perhaps a kind: prod/worker/*:ConfigMap.';
    const { ids, kind } = splitGlob(glob) ?? fail(`${quote(glob)} is not an id glob`, { hint });
    append(byKind, kind, ids);
  }
  const matchers = new Map([...byKind].map(([kind, ids]) => [kind, idMatcher(ids)]));
  return ({ needs, type, kind = '' }, id) => {
    const isImplied = approval === 'data-loss' && type === 'removal';
    if (needs !== approval && !isImplied) return false;
    return matchers.get('')?.(id) === true || matchers.get(kind.toLowerCase())?.(id) === true;
  };
}

/** What the options and the variables approve. A bad glob is an error even when nothing needs approval. */
export function givenGrants(options: ApprovalOptions): Grant[] {
  return [...APPROVALS].map(([approval, { option, variable }]) =>
    grantOf(approval, [options[option] ?? [], process.env[variable] ?? ''].flat().flatMap(splitIdGlobs)),
  );
}

/** A command may remove objects from the instances that it was told to remove or take back, but not their data. */
export function namedGrant(named: readonly string[]): Grant {
  const ids = new Set(named);
  return ({ type }, id) => type === 'removal' && ids.has(id);
}

export function isApproved(finding: Finding, grants: readonly Grant[]): boolean {
  const isGranted = (id: string): boolean => grants.some((grant) => grant(finding, id));
  return finding.needs === undefined || isGranted(finding.id) || finding.owners?.every(isGranted) === true;
}
