// What runs the project's code. Only a worker process loads this file.
import * as fs from 'node:fs';
import { fail } from '../../core/errors';
import type { Problem } from '../../core/problem';
import { quote } from '../../core/text';
import { findGitFolder } from '../../exec/git';
import { asFleetError } from '../../exec/worker';
import type { EditResult } from '../../fleet/change-sources';
import type { ApprovalOptions } from '../../gate/approvals';
import { loadProject } from '../../project/load-project';
import { distOf } from '../../project/project';
import { resolveProject } from '../../project/resolve-project';
import { type DiscoverResult, discover, type Reply, sendReplies, watchSources } from '../discover';
import { expire } from '../instances';
import { push } from '../push';
import { promote } from '../rollout';
import { status } from '../status';
import type { ReconcileStep } from './model';

export interface Task {
  readonly step: ReconcileStep;
  readonly source?: string;
}

export interface StepOptions {
  readonly approvals: ApprovalOptions;
  readonly sign: boolean | undefined;
  readonly key: string | undefined;
  readonly caFile: string | undefined;
}

/** What a commit of the fleet asks for. */
export interface Survey {
  /** In the order of a pass. */
  readonly tasks: readonly Task[];
  /** `at` is in milliseconds. `source` is the one that discovered the instance. */
  readonly deadlines: readonly { readonly at: number; readonly source?: string }[];
  /** The fleet's `guard.branch`. */
  readonly branch: string | undefined;
  /** Changes when the sources must be watched on other clusters. */
  readonly clusters: string;
}

/** What a task did. */
export interface Work {
  readonly actions: readonly string[];
  readonly problems: readonly Problem[];
  /** Its errors are those of single rows, which are no reason to keep the other rows waiting. */
  readonly hasOnlyBadRows?: boolean;
  /** The gate has refused a part of it. */
  readonly isRefused?: boolean;
  /** Set if files may have changed. */
  readonly edit?: { readonly trailer: string | undefined };
  /** To be sent once the change is pushed. */
  readonly replies?: readonly Reply[];
}

export type Notice = { readonly changed: string } | { readonly problem: Problem };

let watching: AbortController | undefined;

export const steps = {
  async survey({ cwd }: { cwd: string }): Promise<Survey> {
    const project = await loadProject(cwd);
    if (!fs.existsSync(project.root) || fs.realpathSync(project.root) !== cwd) {
      fail(`the fleet's root is ${quote(project.root)}, and not the folder that holds its clusters/index.ts`, {
        hint: "Write root: path.join(__dirname, '..'), so that it is right in every checkout.",
      });
    }
    if (findGitFolder(distOf(project))?.top !== findGitFolder(cwd)?.top) {
      fail('dist/ is in another repository than the sources, so one commit cannot hold a change', {
        hint: 'Keep both in one repository, or run expire, discover and promote yourself.',
      });
    }
    const { clusters, rollouts, definition } = resolveProject(project, {});
    const when = (isNeeded: boolean, step: ReconcileStep): Task[] => (isNeeded ? [{ step }] : []);
    const hasReleases = [...rollouts.values()].some(({ available }) => available.length > 0);
    const sources = clusters.flatMap(({ delivery }) => delivery?.source.type ?? []);
    return {
      tasks: [
        { step: 'expire' },
        ...(definition.discovery ?? []).map(({ name }): Task => ({ step: 'discover', source: name })),
        ...when(hasReleases, 'promote'),
        ...when(sources.includes('oci'), 'publish'),
        ...when(sources.length > 0, 'record'),
      ],
      deadlines: clusters
        .flatMap(({ instances, expired }) => [...instances, ...expired])
        .flatMap(({ expiresAt, declared }) =>
          expiresAt === undefined ? [] : [{ at: Date.parse(expiresAt), source: declared.origin?.discoveredBy }],
        ),
      branch: definition.guard?.branch,
      clusters: JSON.stringify(clusters.map(({ name, definition, view }) => [name, definition.context, view.labels])),
    };
  },

  async run({ cwd, task, options }: { cwd: string; task: Task; options: StepOptions }): Promise<Work> {
    return STEPS[task.step](cwd, options, task);
  },

  async reply(replies: readonly Reply[]): Promise<Work> {
    const { sent, problems } = await sendReplies(replies);
    const actions = sent.map(
      ({ object, action }) => `${action === 'status' ? 'wrote the status of' : action} ${object}`,
    );
    return { actions, problems };
  },

  /** Starts to watch the sources, in place of any earlier watch. */
  async watch({ cwd }: { cwd: string }, notify: (notice: Notice) => void): Promise<void> {
    watching?.abort();
    watching = new AbortController();
    const onChange = (changed: string): void => notify({ changed });
    const onProblem = (problem: Problem): void => notify({ problem });
    watchSources({ cwd, signal: watching.signal, onChange, onProblem }).catch((thrown) => {
      for (const problem of asFleetError(thrown).problems) onProblem(problem);
    });
  },
};

const STEPS: Record<ReconcileStep, (cwd: string, options: StepOptions, task: Task) => Promise<Work>> = {
  async expire(cwd, { approvals }) {
    const result = await expire({ cwd, ...approvals });
    const actions = result.expired.map((id) => `expired ${id}`);
    return workOf(result, actions);
  },

  async discover(cwd, { approvals }, { source }) {
    const options = { cwd, ...approvals, sources: [source as string] };
    try {
      return discoveryOf(await discover({ ...options, prune: true }));
    } catch (thrown) {
      const refusal = asFleetError(thrown);
      if (!refusal.refused) throw thrown;
      // A removal may wait days for its approval, and the source's newcomers must not wait with it.
      const rest = await discover(options).catch(() => Promise.reject(thrown));
      // Both runs report the rows that were set aside.
      const problems = new Map([...refusal.problems, ...rest.problems].map((one) => [JSON.stringify(one), one]));
      return { ...discoveryOf(rest), problems: [...problems.values()], isRefused: true };
    }
  },

  async promote(cwd, { approvals, caFile }) {
    const result = await promote({ cwd, ...approvals, caFile });
    const actions = [
      ...result.promoted.map(({ template, release, wave }) => `promoted ${template} ${release} to ${wave}`),
      ...result.completed.map(({ template, release }) => `completed ${template} ${release}`),
      ...result.rolledBack.map(
        ({ template, release, wave }) => `rolled back ${template} ${release}, which failed in ${wave}`,
      ),
    ];
    return workOf(result, actions);
  },

  // It takes no approvals: the commits carry theirs, and a standing one is not meant for what other people commit.
  async publish(cwd, { sign, key, caFile }) {
    const { clusters, problems } = await push({ cwd, sign, key, caFile });
    const changed = clusters.filter(({ status }) => status !== 'unchanged');
    return { actions: changed.map(({ reference }) => `published ${reference}`), problems };
  },

  async record(cwd, { caFile }) {
    const { recorded, problems } = await status({ cwd, caFile, record: true });
    return {
      actions: recorded ? [`recorded what the clusters have applied, in ${recorded.slice(0, 12)}`] : [],
      problems,
    };
  },
};

function discoveryOf(result: DiscoverResult): Work {
  // A note may quote what a source gave, which must not reach a commit message.
  const actions = result.discovered
    .filter(({ state }) => state === 'added' || state === 'changed' || state === 'removed')
    .map(({ state, id }) => `${state} ${id}`);
  return { ...workOf(result, actions), replies: result.replies, hasOnlyBadRows: result.failedSources.length === 0 };
}

/** Where a command names nothing that it did, the changes to `dist/` or to the files say it. */
function workOf(result: EditResult, actions: readonly string[]): Work {
  const { files, shared, problems, trailer } = result;
  const kinds = ['added', 'changed', 'removed'] as const;
  const told = [
    actions,
    ...[result, shared].map((changes) => kinds.flatMap((kind) => changes[kind].map((id) => `${kind} ${id}`))),
    files.map(({ action, file }) => `${action} ${file}`),
  ].find((lines) => lines.length > 0);
  return told ? { actions: told, problems, edit: { trailer } } : { actions: [], problems };
}
