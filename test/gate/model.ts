// Plays random edits, commands and commits, and compares each verdict with a model that knows nothing of the gate's code.
import fc from 'fast-check';
import type { gatedFleet } from './fleet';

type Fleet = Awaited<ReturnType<typeof gatedFleet>>;
type Entry = { name: string; values: { claim: boolean; config: string; selector: string; text: string } };
type State = Record<string, Entry[]>;
type Class = 'delete' | 'data-loss' | 'hazard';
type Approval = { of: Class; cluster: string } | undefined;

const CLUSTERS = ['a', 'b'];
const TRAILERS = { delete: 'Allow-Delete', 'data-loss': 'Allow-Data-Loss', hazard: 'Allow-Hazard' };
const entry = (name, claim = false): Entry => ({ name, values: { claim, config: 'c', selector: 's', text: 't' } });
const changed = (list: Entry[], at: number, values): Entry[] =>
  list.map((it, index) => (index === at % list.length ? { ...it, values: { ...it.values, ...values } } : it));

const EDITS: Record<string, (list: Entry[], at: number, fresh: string) => Entry[]> = {
  add: (list, at, fresh) => [...list, entry(fresh, at % 2 === 0)],
  text: (list, at, text) => changed(list, at, { text }),
  removeOne: (list, at) => list.filter((_, index) => index !== at % list.length),
  truncate: (list, at) => list.slice(0, at),
  dropClaim: (list, at) => changed(list, at, { claim: false }),
  selector: (list, at, selector) => changed(list, at, { selector }),
  renameConfigs: (list, _, config) => list.map((it) => ({ ...it, values: { ...it.values, config } })),
};

const cluster = fc.constantFrom(...CLUSTERS);
const step = fc.record({
  edit: fc.constantFrom(...Object.keys(EDITS)),
  cluster,
  at: fc.integer({ min: 0, max: 8 }),
  approval: fc.option(fc.record({ of: fc.constantFrom<Class>('delete', 'data-loss', 'hazard'), cluster }), {
    nil: undefined,
    freq: 3,
  }),
  command: fc.constantFrom('flag', 'variable', 'narrowed', 'remove'),
  isPublished: fc.boolean(),
});
const sizes = fc.array(fc.boolean(), { minLength: 5, maxLength: 9 });

export function randomHistories(runs: number) {
  const history = fc.record({ claims: fc.tuple(sizes, sizes), steps: fc.array(step, { minLength: 6, maxLength: 6 }) });
  const seed = Number(process.env.FLEET_SEED ?? 1);
  return fc
    .sample(history, { seed, numRuns: Number(process.env.FLEET_RUNS ?? runs), unbiased: true })
    .map(({ claims, steps }) => ({
      start: Object.fromEntries(
        // The first cluster has few claims, so that the limits decide there.
        CLUSTERS.map((name, at) => [name, claims[at].map((claim, i) => entry(`i${i}`, claim && (at > 0 || i === 0)))]),
      ) as State,
      steps,
    }));
}

export const listsOf = (state: State) => Object.fromEntries(CLUSTERS.map((name) => [`${name}/t`, state[name]]));

/** Each thing that the change does, as `class cluster name what`. */
function harmOf(before: State, after: State): string[] {
  return CLUSTERS.flatMap((cluster) =>
    before[cluster].flatMap(({ name, values: was }) => {
      const is = after[cluster].find((it) => it.name === name)?.values;
      return [
        !is && ['delete', 'all'],
        is && is.config !== was.config && ['delete', 'config'],
        is && was.claim && !is.claim && ['delete', 'claim'],
        was.claim && !is?.claim && ['data-loss', 'claim'],
        is && is.selector !== was.selector && ['hazard', 'selector'],
      ].flatMap((harm) => (harm ? [`${harm[0]} ${cluster} ${name} ${harm[1]}`] : []));
    }),
  );
}

function approves(approval: Approval, harm: string) {
  const [of, cluster] = harm.split(' ');
  return approval?.cluster === cluster && (approval.of === of || (approval.of === 'data-loss' && of === 'delete'));
}

/** With fewer than 40 instances, any four are over 10% of them. */
function isRefused(open: string[], after: State) {
  const removals = open.filter((harm) => harm.startsWith('delete')).map((harm) => harm.split(' '));
  const instances = new Set(removals.map(([, cluster, name]) => `${cluster}/${name}`));
  return open.length > removals.length || instances.size > 3 || removals.some(([, name]) => after[name].length === 0);
}

/** `publish` runs the gate against the last commit for which it passed, and gives its exit code. */
export async function play(
  fleet: Fleet,
  history: ReturnType<typeof randomHistories>[number],
  publish: () => Promise<number>,
) {
  const outcomes: string[] = [];
  let [state, published] = [history.start, history.start];
  let approved = new Set<string>();
  for (const [index, { edit, cluster, at, approval, command, isPublished }] of history.steps.entries()) {
    const target = command === 'remove' ? state[cluster][at % state[cluster].length] : undefined;
    const list = target ? state[cluster].filter((it) => it !== target) : EDITS[edit](state[cluster], at, `n${index}`);
    const next = { ...state, [cluster]: list };
    const glob = `${approval?.cluster}/t/*`;
    const [args, env] = [target ? ['remove', `${cluster}/t/${target.name}`] : ['synth'], {}];
    if (command === 'narrowed') args.push('--cluster', cluster);
    if (approval && command === 'variable') env[`FLEET_ALLOW_${approval.of.toUpperCase().replace('-', '_')}`] = glob;
    else if (approval) args.push(`--allow-${approval.of}`, glob);
    if (!target) fleet.set(listsOf(next));

    const open = harmOf(state, next).filter(
      (harm) => !approves(approval, harm) && !(target && harm.startsWith('delete')),
    );
    const dist = fleet.project.tree('dist');
    const { code, stderr } = await fleet.cli(args, env);
    expect({ index, args, code, stderr }).toEqual({ index, args, code: isRefused(open, next) ? 3 : 0, stderr });
    outcomes.push(`write ${code}`);
    if (code !== 0) expect(fleet.project.tree('dist')).toEqual(dist);

    // Someone gets the change into a commit anyway. Its trailer covers only what is new with it.
    fleet.set(listsOf(next));
    const message = approval ? `Change\n\n${TRAILERS[approval.of]}: ${glob}` : 'Change';
    if (code === 0) fleet.project.commit(message);
    else await fleet.force(message);
    const isEmpty = JSON.stringify(state) === JSON.stringify(next);
    const earlier = isEmpty ? [] : harmOf(published, state);
    const all = harmOf(published, next);
    for (const harm of all) if (approves(approval, harm) && !earlier.includes(harm)) approved.add(harm);
    state = next;
    if (!isPublished) continue;

    const expected = isRefused(
      all.filter((harm) => !approved.has(harm)),
      state,
    )
      ? 3
      : 0;
    expect({ index, all, published: await publish() }).toEqual({ index, all, published: expected });
    outcomes.push(`publish ${expected}`);
    if (expected === 0) [published, approved] = [state, new Set()];
  }
  return outcomes;
}
