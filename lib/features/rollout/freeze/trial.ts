import { canonicalJson } from '../../../core/canonical-json';
import { fail, problemsOf } from '../../../core/errors';
import type { Problem } from '../../../core/problem';
import { listSome } from '../../../core/text';
import type { KubeObject } from '../../../kubernetes/objects';
import type { Project } from '../../../project/project';
import { releasesOf, resolveProject } from '../../../project/resolve-project';
import { renderCluster } from '../../../render/render-cluster';
import { RenderRun } from '../../../render/render-run';
import type { ResolvedCluster, ResolvedFleet } from '../../../resolve/model';
import { HEAD, RELEASE_ANNOTATION, rolloutFileOf } from '../../../resolve/releases/names';
import { findRollout, rolloutText } from '../rollout-file';

const LEFT_OUT =
  'A release leaves out what git ignores, tests, TypeScript that is not imported, and files outside its folder. ' +
  'It gives text LF line ends, unless .gitattributes marks the file -text.';

/** Fails unless a staged release loads, and gives each instance that renders the working copy the same objects. */
export function testRelease(before: ResolvedFleet, staged: Project, template: string, release: string): void {
  requireLoading(staged, template, release);
  const { waves, state } = findRollout(before, template);
  const pins = { ...Object.fromEntries(waves.map(({ name }) => [name, { release }])), ...state?.waves };
  const text = rolloutText(null, undefined, { holds: {}, rolledBack: [], ...state, waves: pins });
  const overlay = new Map([...(staged.overlay ?? []), [rolloutFileOf(template), text]]);
  const after = resolveProject({ ...staged, overlay }, before);
  findRollout(after, template);

  const runBefore = new RenderRun(before);
  const runAfter = new RenderRun(after);
  const differing: string[] = [];
  const problems: Problem[] = [];
  before.clusters.forEach((cluster, index) => {
    const onHead = cluster.instances.filter(
      (one) => one.template.name === template && (one.stage.release ?? HEAD) === HEAD,
    );
    // The working copy's own problems are the synth's to report.
    const wanted = objectsById(cluster, new Set(onHead.map(({ id }) => id)), runBefore, []);
    const found = objectsById(after.clusters[index] as ResolvedCluster, new Set(wanted.keys()), runAfter, problems);
    for (const [id, objects] of wanted) if (found.get(id) !== objects) differing.push(id);
  });
  if (differing.length === 0) return;
  const cause = problems.find(({ severity }) => severity === 'error');
  const effect = cause === undefined ? 'gives other objects than the working copy' : `fails (${cause.message})`;
  fail(`once frozen, the template ${effect} for ${listSome(differing, 3)}`, {
    file: `apps/${template}`,
    hint: `${LEFT_OUT} No path, time or random value may reach an object.`,
  });
}

function requireLoading(staged: Project, template: string, release: string): void {
  try {
    releasesOf(staged).load(template, release, []);
  } catch (thrown) {
    fail(
      `the template cannot be frozen: ${problemsOf(thrown)
        .map(({ message }) => message)
        .join('; ')}`,
      {
        file: `apps/${template}`,
        hint: `Its index.ts must export it, and its packages must load with require(). ${LEFT_OUT}`,
      },
    );
  }
}

function objectsById(
  cluster: ResolvedCluster,
  ids: ReadonlySet<string>,
  run: RenderRun,
  problems: Problem[],
): Map<string, string | undefined> {
  if (ids.size === 0) return new Map();
  const instances = cluster.instances.filter(({ id }) => ids.has(id));
  const rendered = renderCluster({ ...cluster, instances }, run, problems).instances;
  return new Map(rendered.map(({ instance, objects }) => [instance.id, canonicalJson(objects.map(withoutRelease))]));
}

function withoutRelease(object: KubeObject): object {
  const annotations = { ...object.metadata.annotations, [RELEASE_ANNOTATION]: '' };
  return { ...object, metadata: { ...object.metadata, annotations } };
}
