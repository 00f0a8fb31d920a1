import { displaySource } from '../core/call-site';
import { formatPath, groupBy } from '../core/data';
import { error, type Problem } from '../core/problem';
import { type KubeObject, objectName } from '../kubernetes/objects';
import type { ResolvedFleet, ResolvedInstance } from '../resolve/model';
import { namespaceOf } from '../resolve/resolve-instance';
import { copiesIn, type Leak, leaksBetween, outermostLeaks } from '../secrets/leaks';
import { type MarkedValue, type StandIns, standInsFor, tryStandIns } from '../secrets/stand-ins';
import { hideChanged, hideSecrets, textsOf } from '../secrets/texts';
import { maskedValues, recordedMarks, rewritten, valuesWith } from '../secrets/values';
import type { RenderedInstance } from './model';

/** One instance's render. It is called again with stand-ins, and must then leave no trace in the run. */
type Render = (instance: ResolvedInstance, problems: Problem[], isTrial: boolean) => RenderedInstance | undefined;

interface Guarded {
  readonly rendered: RenderedInstance | undefined;
  /** The marked values that the render could read. */
  readonly marked: readonly MarkedValue[];
}

interface Trial {
  readonly objects: readonly KubeObject[] | undefined;
  readonly problems: readonly Problem[];
}

const HINT =
  'Refer to a Secret that is made elsewhere, or put the value in the data of a Secret that allowPlainSecrets names. ' +
  'If anyone may read it, mark it { hidden: true } instead.';
const PINNED_HINT = " For an instance on a release, the working copy's { hidden: true } counts at once.";

/**
 * Renders an instance, and keeps the marked values that it could read, its own and those of other instances, from
 * getting out. No list of encodings could find them, so it renders again with other values and compares: whatever
 * changes was made from them. `isWaiting` says that charts have no objects yet, so that the result will be dropped.
 */
export function renderGuarded(
  instance: ResolvedInstance,
  fleet: ResolvedFleet,
  problems: Problem[],
  render: Render,
  isWaiting: () => boolean,
): Guarded {
  const found: Problem[] = [];
  const owners = new Map<MarkedValue, ResolvedInstance>();
  const note = (owner: ResolvedInstance): ResolvedInstance['values'] => {
    for (const one of recordedMarks(owner.values)) owners.set(one, owner);
    return owner.values;
  };
  note(instance);
  const rendered = fleet.lens.during(note, () => render(instance, found, false));
  const marked = [...owners.keys()];
  if (marked.length === 0) {
    problems.push(...found);
    return { rendered, marked };
  }

  const trial = (standIns: StandIns): Trial => renderWith(standIns, instance, fleet, render);
  if (found.length > 0) problems.push(...discreet(found, marked, trial));
  if (rendered === undefined) return { rendered, marked };
  const errors = leakErrors(rendered, owners, trial, isWaiting);
  const place = { ...displaySource(fleet.folder, instance.template.locate()), instance: instance.id };
  problems.push(...errors.map((problem) => ({ ...place, ...problem })));
  // Later checks would quote the objects.
  return { rendered: errors.length === 0 ? { ...rendered, marked } : undefined, marked };
}

export function renderWith(
  standIns: StandIns,
  instance: ResolvedInstance,
  fleet: ResolvedFleet,
  render: Render,
): Trial {
  const problems: Problem[] = [];
  const values = valuesWith(instance.values, standIns);
  let { namespace } = instance;
  try {
    namespace = instance.declared.props.namespace ?? String(namespaceOf(instance, values));
  } catch {
    return { objects: undefined, problems };
  }
  const rendered = fleet.lens.during(
    (other) => valuesWith(other.values, standIns),
    () => render({ ...instance, values, namespace }, problems, true),
  );
  return { objects: rendered?.objects, problems };
}

/** Hides what the problems of a render would not have said of other values. */
function discreet(found: readonly Problem[], marked: MarkedValue[], trial: (standIns: StandIns) => Trial): Problem[] {
  const texts = textsOf(marked);
  const others = trial(standInsFor(marked)).problems;
  return found.map((problem, index) => {
    const other = others[index];
    const twin = other?.file === problem.file && other?.line === problem.line ? other : undefined;
    return rewritten(problem, (text, key) => hideChanged(text, twin?.[key], texts));
  });
}

function leakErrors(
  { instance, objects }: RenderedInstance,
  owners: ReadonlyMap<MarkedValue, ResolvedInstance>,
  trial: (standIns: StandIns) => Trial,
  isWaiting: () => boolean,
): Problem[] {
  const secrets = [...owners.keys()].filter(({ mark }) => mark === 'secret');
  if (secrets.length === 0) return [];
  // A text that an unmarked value has too, such as a host's name, may come from that one.
  const shown = JSON.stringify(maskedValues(instance));
  const search = (some: readonly MarkedValue[], allowsDigests: boolean): { leaks: Leak[]; isUnsure: boolean } => {
    const leaks = copiesIn(
      objects,
      textsOf(some).filter((text) => !shown.includes(text)),
    );
    const untried = tryStandIns(some, (standIns) => {
      const other = trial(standIns).objects;
      if (other !== undefined) leaks.push(...leaksBetween(objects, other, allowsDigests));
      return other !== undefined || isWaiting();
    });
    return { leaks, isUnsure: untried.length > 0 };
  };

  // All at once first, since most renders are clean.
  const together = search(secrets, false);
  if (together.leaks.length === 0 && !together.isUnsure) return [];
  if (leaksBetween(objects, trial(new Map()).objects ?? [], false).length > 0) {
    const hint = 'Make it depend only on what it is given: not on the clock, random numbers or a counter.';
    return [error('render gives other objects each time, so they cannot be checked for secret values', { hint })];
  }

  const nameOf = (one: MarkedValue): string => {
    const { id, template } = owners.get(one) as ResolvedInstance;
    const path = formatPath(['values', ...one.path]);
    return id === instance.id ? path : `${path} of another instance of ${template.name}`;
  };
  const results = groupBy(secrets, nameOf).map((group) => ({ first: group[0] as MarkedValue, ...search(group, true) }));
  const all = results.flatMap(({ leaks }) => leaks);
  const texts = textsOf(secrets);
  return results.flatMap(({ first, leaks, isUnsure }) => {
    const isPinned = owners.get(first)?.stage.frozenFolder !== undefined;
    const [name, hint] = [nameOf(first), isPinned ? HINT + PINNED_HINT : HINT];
    if (leaks.length === 0 && isUnsure) {
      return error(`the secret ${name} cannot be traced, since render works with no other value in its place`, {
        hint: 'Keep it as text or plain data, and check it in the schema. Or mark it { hidden: true } if anyone may read it.',
      });
    }
    return outermostLeaks(leaks).map(({ object, path }) => {
      if (object === undefined) return error(`the secret ${name} decides which objects there are`, { hint });
      const isNameSecret = all.some((one) => one.object === object && isInName(one));
      return error(`the secret ${name} would be readable in dist/`, {
        object: isNameSecret ? object.kind : objectName(object),
        ...(path.length > 0 && { field: hideSecrets(formatPath(path), texts) }),
        hint,
      });
    });
  });
}

function isInName({ path: [first = 'metadata', second = 'name'] }: Leak): boolean {
  return first === 'metadata' && (second === 'name' || second === 'namespace');
}
