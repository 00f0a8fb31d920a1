import { FleetChecks } from '../check';
import { failOnErrors } from '../core/errors';
import { hasErrors, type Problem } from '../core/problem';
import type { ClusterSelection, CommandOptions } from '../project/options';
import type { Project } from '../project/project';
import { resolveProject } from '../project/resolve-project';
import { selectClusters } from '../project/select';
import type { OutputFile, RenderedCluster } from '../render/model';
import { outputFiles } from '../render/output-files';
import { renderCluster } from '../render/render-cluster';
import { RenderRun } from '../render/render-run';
import type { ResolvedFleet } from '../resolve/model';

export interface BuildOptions extends CommandOptions, ClusterSelection {
  /** Clusters that have left the fleet, which `clusters` may still name. */
  readonly formerClusters?: readonly string[];
  readonly onChecked?: (objects: number) => void;
}

/** A cluster that has been rendered and checked. */
export interface BuiltCluster {
  readonly rendered: RenderedCluster;
  readonly files: OutputFile[];
}

export interface BuiltFleet {
  readonly fleet: ResolvedFleet;
  /** For saving the chart cache. */
  readonly run: RenderRun;
  /** Only warnings: errors are thrown. */
  readonly problems: Problem[];
}

/**
 * Resolves, renders and checks the fleet, and hands each cluster to `visit`, so that only one is in memory at a time.
 * After an error it visits no more, but goes on checking, and then throws every problem at once.
 */
export function buildFleet(
  project: Project,
  options: BuildOptions,
  visit: (built: BuiltCluster, fleet: ResolvedFleet) => void,
): BuiltFleet {
  const fleet = resolveProject(project, options);
  const selected = new Set(selectClusters(fleet, options, options.formerClusters));
  const run = new RenderRun(fleet);
  const checks = new FleetChecks(run);
  const clusters = checks.needsEveryCluster ? fleet.clusters : [...selected];
  const findings: Problem[][] = [[...fleet.problems], checks.checkDefinitions()];
  let isValid = !findings.some(hasErrors);

  const total = clusters.reduce((sum, cluster) => sum + cluster.instances.length, 0);
  let done = 0;
  const onInstance = (): void => options.onProgress?.({ task: 'Rendering', done: ++done, total });

  for (const cluster of clusters) {
    const problems: Problem[] = [];
    const fromTemplates = renderCluster(cluster, run, problems, onInstance);
    const rendered = project.amend?.(fromTemplates) ?? fromTemplates;
    const files = outputFiles(rendered, problems);
    const ofCluster = problems.concat(checks.checkCluster(rendered, files, hasErrors(problems)));
    findings.push(ofCluster);
    isValid &&= !hasErrors(ofCluster);
    options.onChecked?.(files.reduce((sum, file) => sum + file.objects.length, 0));
    if (isValid && selected.has(cluster)) visit({ rendered, files }, fleet);
  }
  if (isValid) findings.push(checks.checkFleet());

  // The fleet view repeats a faulty instance's problems for every template that asks for its values.
  const problems = [...new Map(findings.flat().map((problem) => [identityOf(problem), problem])).values()];
  failOnErrors(problems);
  return { fleet, run, problems };
}

function identityOf({ instance, object, field, file, line, message }: Problem): string {
  return [instance, object, field, file, line, message].join('\n');
}
