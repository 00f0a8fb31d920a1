import type { AnyTemplate } from '../config/template';
import { type DataMap, deepFreeze, formatPath, isMap, memoize } from '../core/data';
import { FleetError, fail } from '../core/errors';
import type { Problem } from '../core/problem';
import { closest, listSome, quote, suggest } from '../core/text';
import type { PlacedInstance, ResolvedFleet, ResolvedInstance } from '../resolve/model';
import { differencesOf, outputsOf, withGetter } from './outputs';

const MISSING_HINT =
  'Roll out a new output before its first use, and remove an output only after its last use is gone.';

/** An instance's outputs, as one version of a reader may see them. */
interface Reading {
  readonly outputs: DataMap;
  /** Does the same to outputs that were made from other values. */
  readonly guard: (outputs: DataMap) => DataMap;
}

/** Finds the instances that `ref()` names. Nothing is indexed or resolved until one asks. */
export class References {
  #byId: Map<string, PlacedInstance> | undefined;
  /** By the reader's copy of the template, and then by id. Many instances refer to one, so it is worked out once. */
  readonly #known = memoize((_written: AnyTemplate) => new Map<string, Reading>(), new WeakMap());

  readonly #resolve = memoize((placed: PlacedInstance): ResolvedInstance => {
    const problems: Problem[] = [];
    const resolved = this.fleet.resolveInstance(placed, problems);
    if (resolved !== undefined) return resolved;
    if (problems.length > 0) throw new FleetError(problems);
    return fail(`it refers to ${placed.id}, which has errors`, { hint: 'Fix those first.' });
  }, new WeakMap());

  constructor(private readonly fleet: ResolvedFleet) {}

  /** `written` is the template as the reader imports it. A release holds a copy of its own. */
  find(from: PlacedInstance, written: AnyTemplate, name: string): PlacedInstance {
    this.#byId ??= new Map(this.fleet.clusters.flatMap(({ instances }) => instances.map((one) => [one.id, one])));
    const id = `${from.cluster.name}/${written.name}/${name}`;
    const placed = this.#byId.get(id) ?? this.#failOnMissing(from.cluster.name, written.name, name);
    if (!from.stage.frozenFolder && placed.stage.rollout.template.props.render !== written.props.render) {
      fail(`it refers to a template that is not the fleet's "${written.name}", but has the same name`, {
        hint: 'Import the template that the fleet lists.',
      });
    }
    // Refused now, since at that time it would stop every synth with no change to blame.
    if (placed.expiresAt !== undefined && !(from.expiresAt !== undefined && from.expiresAt <= placed.expiresAt)) {
      fail(`it refers to ${id}, which expires first, at ${placed.expiresAt}`, {
        hint: 'Give this instance an expiresAt that is no later, or take away that of the other.',
      });
    }
    return placed;
  }

  /**
   * They come from the version that the instance runs, since that is what is on the cluster. `values` are those that
   * they were made from, read through the lens so that a secret among them is followed into the reader's objects.
   */
  outputs(from: PlacedInstance, placed: PlacedInstance, written: AnyTemplate): { outputs: DataMap; values: DataMap } {
    const instance = this.#resolve(placed);
    const values = this.fleet.lens.valuesOf(instance);
    const known = this.#known(written);
    const reading = known.get(placed.id) ?? this.#read(placed, written, from.stage.frozenFolder !== undefined);
    known.set(placed.id, reading);
    const outputs = values === instance.values ? reading.outputs : reading.guard(outputsOf({ ...instance, values }));
    return { outputs, values };
  }

  #read(placed: PlacedInstance, written: AnyTemplate, isForRelease: boolean): Reading {
    const { id, stage } = placed;
    const instance = this.#resolve(placed);
    const all = outputsOf(instance);
    const expected = written === instance.template ? all : this.#expected(placed, instance, written);
    const runs = `${id} runs ${stage.frozenFolder ? `the release ${stage.release}` : 'the working copy'}`;
    // No promotion stands between an edit of the working copy and a pinned reader.
    const mustAgree = isForRelease && stage.frozenFolder === undefined;
    const hint = `Keep the output as it was, and add a new one. Or pin ${id} to a release, so that the change comes with a promotion.`;
    if (mustAgree && expected === undefined) {
      fail(`${runs}, whose outputs cannot be compared with those that this release was made with`, { hint });
    }
    const visible = (outputs: DataMap): DataMap => (isForRelease && expected ? withKeysOf(expected, outputs) : outputs);
    const refused = differencesOf(visible(all), expected ?? all).filter(({ isMissing }) => isMissing || mustAgree);

    // An output that must not be used fails when it is read, so that the others stay usable.
    function guard(given: DataMap): DataMap {
      let outputs = visible(given);
      for (const { path, isMissing } of refused) {
        const output = quote(formatPath(path));
        outputs = withGetter(outputs, path, () =>
          isMissing
            ? fail(`${runs}, which has no output ${output}`, { hint: MISSING_HINT })
            : fail(`${runs}, whose output ${output} would change this pinned instance`, { hint }),
        );
      }
      return freezeValues(outputs);
    }
    return { outputs: guard(all), guard };
  }

  /** What the reader's copy of the template gives for today's values, if it works with them. */
  #expected(placed: PlacedInstance, instance: ResolvedInstance, written: AnyTemplate): DataMap | undefined {
    // A package's template refers to its sibling as published, and not as the fleet has adapted it.
    const props = { ...written.props, ...(written.adaptation ? {} : instance.template.adaptation) };
    const template = { ...written, props };
    try {
      return outputsOf(this.fleet.resolveInstance({ ...placed, template }, []) ?? { ...instance, template });
    } catch {
      return undefined;
    }
  }

  #failOnMissing(clusterName: string, template: string, name: string): never {
    const { templates, clusters } = this.fleet;
    if (!templates.has(template)) {
      fail(`it refers to the template "${template}", which is not in the fleet or has errors`, {
        hint: `Add it to the fleet's \`templates\`. ${suggest(template, templates.keys())}`,
      });
    }
    const id = `${clusterName}/${template}/${name}`;
    const cluster = clusters.find((one) => one.name === clusterName);
    const expired = cluster?.expired.find((one) => one.id === id);
    if (expired) {
      fail(`it refers to ${id}, which expired at ${expired.expiresAt}`, {
        hint: 'Give that instance a later expiresAt, or end the reference.',
      });
    }
    const siblings = cluster?.instances.filter((one) => one.template.name === template).map((one) => one.name);
    const match = closest(String(name), siblings ?? []);
    const elsewhere = clusters.map((one) => one.name).filter((one) => this.#byId?.has(`${one}/${template}/${name}`));
    const hints = [
      match !== undefined && `Did you mean ${quote(match)}?`,
      'Keep or add that instance, or end the reference first.',
      elsewhere.length > 0 &&
        `A reference stays on its cluster, so it does not find the one on ${listSome(elsewhere, 3)}.`,
    ];
    return fail(`it refers to ${id}, which would not exist`, { hint: hints.filter(Boolean).join(' ') });
  }
}

/** An output that was added after a release must not reach it, even if it reads them all. */
function withKeysOf(expected: DataMap, outputs: DataMap): DataMap {
  const known = Object.entries(outputs).filter(([key]) => Object.hasOwn(expected, key));
  return Object.fromEntries(
    known.map(([key, item]) => [key, isMap(item) && isMap(expected[key]) ? withKeysOf(expected[key], item) : item]),
  );
}

/** Readers share the outputs, so none may change them. Getters are not read. */
function freezeValues(outputs: DataMap): DataMap {
  for (const { value } of Object.values(Object.getOwnPropertyDescriptors(outputs))) {
    if (isMap(value)) freezeValues(value);
    else deepFreeze(value);
  }
  return Object.freeze(outputs);
}
