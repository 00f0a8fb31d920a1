import { FleetError, fail, failOnErrors } from '../core/errors';
import { type Problem, warning } from '../core/problem';
import { suggest } from '../core/text';
import type { Project } from '../project/project';
import { resolveProject } from '../project/resolve-project';
import { failOnMissing } from '../project/select';
import type { OutputFile, RenderedInstance } from '../render/model';
import { RenderRun } from '../render/render-run';
import { withoutAcknowledged } from '../resolve/acknowledged';
import type { ResolvedCluster, ResolvedFleet } from '../resolve/model';
import { ClusterBuilder } from './cluster-builder';
import { onWorkingCopy } from './working-copies';

interface InstanceFileOptions {
  readonly now?: Date | undefined;
  /** Renders it from its template's working copy, even if it is pinned to a release. */
  readonly head?: boolean | undefined;
}

interface InstanceFile {
  readonly file: OutputFile;
  /** Absent for a file of `_fleet/`. */
  readonly rendered: RenderedInstance | undefined;
  /** Those about this file. */
  readonly warnings: readonly Problem[];
}

const DATA_FILE = /^clusters\/([^/]+)\/.*\.(?:ya?ml|json|csv)$/;

/**
 * The file that a synth would write for an id. Its whole cluster is rendered and checked, since instances share CRDs
 * and namespaces. The errors of another cluster count only if this one asks the fleet view, which they may falsify.
 */
export function instanceFile(project: Project, id: string, options: InstanceFileOptions): InstanceFile {
  const fleet = resolveProject(project, options);
  const own = clusterWith(id, fleet);
  const pinned = options.head ? own.instances.find((one) => one.id === id && one.stage.frozenFolder) : undefined;
  const cluster = { ...own, instances: own.instances.map((one) => (one === pinned ? onWorkingCopy(one) : one)) };

  const hooks = project.hooksFor?.(fleet);
  // A `ClusterFleet` holds the constructs of the release.
  const run = new RenderRun(fleet, pinned ? { resolvers: hooks?.resolvers } : hooks);
  const builder = new ClusterBuilder(run);
  const { checks } = builder;
  const { files, rendered, summary } = builder.build(cluster);
  const found = [...summary.problems];
  if (summary.isValid && !checks.needsEveryCluster)
    found.push(...checks.checkFleet(new Map([[own.name, summary.customKinds]])));
  // A `ClusterFleet` has run its templates already, so their use of the view is not known.
  const asksView = hooks !== undefined || run.view.isAsked;
  if (pinned && hooks) {
    found.push(warning("what your code changes in the ClusterFleet's charts is left out", { instance: id }));
  }

  const problems = withoutAcknowledged([...fleet.problems, ...checks.checkDefinitions(), ...found], fleet, own.name);
  const errors = problems.filter(({ severity }) => severity === 'error');
  failOnErrors(asksView ? errors : errors.filter((problem) => (clusterOf(problem) ?? own.name) === own.name));
  const file = files.find((one) => one.id === id);
  if (file === undefined && errors.length > 0) throw new FleetError(errors);
  const ids = files.map((one) => one.id);
  return {
    file: file ?? fail(`"${id}" is not among the files of its cluster`, { hint: suggest(id, ids) }),
    rendered: rendered.instances.find(({ instance }) => instance.id === id),
    warnings: problems.filter(({ instance }) => instance === id),
  };
}

function clusterWith(id: string, fleet: ResolvedFleet): ResolvedCluster {
  const [name, template] = id.split('/');
  const cluster = fleet.clusters.find((one) => one.name === name);
  const expired = cluster?.expired.find((one) => one.id === id);
  if (expired !== undefined) {
    fail(`${id} expired at ${expired.expiresAt}, so it has no file`, {
      hint: `To bring it back, run "cdk8s-fleet set ${id} --ttl <duration>".`,
    });
  }
  const isKnown = template === '_fleet' || cluster?.instances.some((one) => one.id === id);
  return (isKnown ? cluster : undefined) ?? failOnMissing(fleet, id);
}

/** The one cluster that a problem is about. Code in a cluster's folder may define anything, so it names none. */
function clusterOf({ instance, file = '' }: Problem): string | undefined {
  return instance?.split('/')[0] ?? DATA_FILE.exec(file)?.[1];
}
