import type { InstanceChart } from '../../constructs/instance-chart';
import { displaySource } from '../../core/call-site';
import { FleetError, failOnErrors } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { nodeOf } from '../../core/schema-node';
import type { KubeObject } from '../../kubernetes/objects';
import { loadProject } from '../../project/load-project';
import type { CommandOptions } from '../../project/options';
import { resolveProject } from '../../project/resolve-project';
import { findInstance } from '../../project/select';
import { renderCluster } from '../../render/render-cluster';
import { RenderRun } from '../../render/render-run';
import { type ExplainedFact, type ExplainedValue, explainFacts } from '../../resolve/values/explain';
import { maskObject } from '../../secrets/objects';
import { secretTexts } from '../../secrets/values';
import { type ExplainedPatch, PatchRecorder } from './explain-patches';
import { describeInstance, type ListedInstance } from './list';

export interface ExplainOptions extends CommandOptions {
  /** `<cluster>/<template>/<name>`. */
  readonly id: string;
}

export interface ExplainResult extends ListedInstance {
  /** The line of `file` that declares it. */
  readonly line?: number;
  /** Each value, with the layer, file and line that set it. */
  readonly origins: readonly ExplainedValue[];
  /** Its patches in their order, with the fields that each changes. None once it has expired. */
  readonly patches: readonly ExplainedPatch[];
  /** The keys that are set for it, and that only other versions of its template know. */
  readonly ignoredValues: readonly string[];
  /** The cluster's facts that its template declares. */
  readonly facts: readonly ExplainedFact[];
  /** The instances that it refers to, and the release that each runs. */
  readonly references: readonly { readonly id: string; readonly release?: string }[];
  /** The templates that it includes, and the name of each part. */
  readonly includes: readonly { readonly template: string; readonly name: string }[];
  /** What it renders, with secrets hidden. None once it has expired. */
  readonly objects: readonly KubeObject[];
  /** Warnings. Errors are thrown as a `FleetError`. */
  readonly problems: readonly Problem[];
}

export async function explain(options: ExplainOptions): Promise<ExplainResult> {
  const project = await loadProject(options.cwd, { now: options.now });
  const fleet = resolveProject(project, options);
  const { cluster, placed, isExpired } = findInstance(fleet, options.id);
  const problems = fleet.problems.filter((problem) => (problem.instance ?? placed.id) === placed.id);
  const instance = fleet.resolveInstance(placed, problems);
  if (instance === undefined) throw new FleetError(problems);
  const hooks = project.hooksFor?.(fleet);
  let chart: InstanceChart | undefined;
  const recorder = new PatchRecorder();
  const run = new RenderRun(fleet, {
    ...hooks,
    watchPatches: recorder.watchPatches,
    onRendered(rendered, scope): void {
      hooks?.onRendered?.(rendered, scope);
      chart = scope;
    },
  });
  const { instances } = renderCluster({ ...cluster, instances: isExpired ? [] : [placed] }, run, problems);
  failOnErrors(problems);
  const secrets = secretTexts(nodeOf(instance.template.values), instance.values);
  return {
    ...describeInstance(instance, isExpired, fleet),
    ...displaySource(fleet.folder, placed.declared.locate()),
    ...recorder.explain(instance, fleet.folder),
    ignoredValues: instance.ignoredValues,
    facts: explainFacts(instance, cluster.definition, fleet.folder),
    references: [...(chart?.references ?? [])].map(([id, release]) => ({ id, release })),
    includes: [...(chart?.parts.values() ?? [])],
    objects: (instances[0]?.objects ?? []).map((object) => maskObject(object, secrets)),
    problems,
  };
}
