import { displaySource } from '../../core/call-site';
import type { StringMap } from '../../core/data';
import { failOnErrors } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { loadProject } from '../../project/load-project';
import type { CommandOptions } from '../../project/options';
import { resolveProject } from '../../project/resolve-project';
import { type InstanceSelection, selectInstances } from '../../project/select';
import type { ResolvedFleet, ResolvedInstance } from '../../resolve/model';
import { maskedValues } from '../../secrets/values';

export interface ListOptions extends CommandOptions, InstanceSelection {}

export interface ListedInstance {
  readonly id: string;
  readonly cluster: string;
  readonly template: string;
  readonly name: string;
  readonly namespace: string;
  readonly labels: StringMap;
  /** Absent where its template has no waves. */
  readonly wave?: string;
  /** What it renders from: a release, or `head` for the working copy. Absent until its template's first release. */
  readonly release?: string;
  /** Set while `hold` keeps it on its release. */
  readonly held?: true;
  /** With secret values hidden. */
  readonly values: Readonly<Record<string, unknown>>;
  readonly expiresAt?: string;
  /** True when it is still declared, and no longer rendered. */
  readonly expired: boolean;
  /** Where it is declared. */
  readonly file?: string;
}

export interface ListResult {
  readonly instances: readonly ListedInstance[];
  /** Warnings. Errors are thrown as a `FleetError`. */
  readonly problems: readonly Problem[];
}

export async function list(options: ListOptions = {}): Promise<ListResult> {
  const fleet = resolveProject(await loadProject(options.cwd), options);
  const problems = [...fleet.problems];
  const instances = selectInstances(fleet, options).flatMap(({ placed, isExpired }) => {
    // Synth never reads an expired instance's values, so a problem there stops nothing.
    const instance = fleet.resolveInstance(placed, isExpired ? [] : problems);
    return instance ? [describeInstance(instance, isExpired, fleet)] : [];
  });
  failOnErrors(problems);
  return { instances, problems };
}

export function describeInstance(instance: ResolvedInstance, expired: boolean, fleet: ResolvedFleet): ListedInstance {
  const { id, cluster, template, name, namespace, labels, expiresAt, declared, stage } = instance;
  const file = declared.origin?.file ?? displaySource(fleet.folder, declared.locate())?.file;
  const values = maskedValues(instance);
  return {
    id,
    cluster: cluster.name,
    template: template.name,
    name,
    namespace,
    labels,
    wave: stage.wave,
    release: stage.release,
    held: stage.isHeld || undefined,
    values,
    expiresAt,
    expired,
    file,
  };
}
