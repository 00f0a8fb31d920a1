import type { ClusterView, FleetView, InstanceView } from '../config/context';
import { append, type StringMap } from '../core/data';
import { FleetError, fail } from '../core/errors';
import type { Problem } from '../core/problem';
import { suggest } from '../core/text';
import { matches, parseSelector, type Where } from '../kubernetes/selector';
import type { PlacedInstance, ResolvedFleet, ResolvedInstance } from './model';

type Parts = Pick<ResolvedFleet, 'definition' | 'templates' | 'clusters' | 'resolveInstance' | 'lens'>;

/** What templates may know of the rest of the fleet. Nothing is indexed or resolved until one asks. */
export function createFleetView(fleet: Parts): FleetView {
  let clusters: LabelIndex<ClusterView> | undefined;
  const instancesByTemplate = new Map<string, LabelIndex<InstanceView>>();

  function indexInstances(template: string): LabelIndex<InstanceView> {
    if (!fleet.templates.has(template)) {
      fail(`the fleet has no template "${template}"`, { hint: suggest(template, fleet.templates.keys()) });
    }
    const views = fleet.clusters.flatMap((cluster) =>
      cluster.instances.filter((one) => one.template.name === template && one.isValid).map((one) => viewOf(one, fleet)),
    );
    const index = new LabelIndex(views, (view) => ({ ...view.labels, ...view.cluster.labels }));
    instancesByTemplate.set(template, index);
    return index;
  }

  return Object.freeze({
    name: fleet.definition.name,
    clusters(where?: Where): readonly ClusterView[] {
      clusters ??= new LabelIndex(
        fleet.clusters.map((cluster) => cluster.view),
        (view) => view.labels,
      );
      return clusters.select(where);
    },
    instances<Values>(template: { readonly name: string } | string, where?: Where): readonly InstanceView<Values>[] {
      const name = typeof template === 'string' ? template : template.name;
      return (instancesByTemplate.get(name) ?? indexInstances(name)).select(where) as readonly InstanceView<Values>[];
    },
  });
}

function viewOf(placed: PlacedInstance, fleet: Parts): InstanceView {
  let resolved: ResolvedInstance | undefined;
  const resolve = (): ResolvedInstance => {
    const problems: Problem[] = [];
    resolved ??= fleet.resolveInstance(placed, problems);
    if (resolved === undefined) throw new FleetError(problems);
    return resolved;
  };
  const { id, name, labels, expiresAt, cluster } = placed;
  return Object.freeze({
    id,
    name,
    labels,
    expiresAt,
    cluster,
    get namespace(): string {
      return resolve().namespace;
    },
    get values(): Record<string, unknown> {
      return fleet.lens.valuesOf(resolve());
    },
  });
}

/** Answers selectors over a fixed list, in time that grows with the answer and not with the list. */
class LabelIndex<Item> {
  readonly #answers = new Map<string, readonly Item[]>();
  readonly #positionsByLabel = new Map<string, number[]>();
  readonly #labels: readonly StringMap[];

  constructor(
    private readonly items: readonly Item[],
    labelsOf: (item: Item) => StringMap,
  ) {
    this.#labels = items.map(labelsOf);
    this.#labels.forEach((labels, position) => {
      for (const key in labels) append(this.#positionsByLabel, `${key}=${labels[key]}`, position);
    });
  }

  /** The matching items in the list's order. The answer is shared between callers, so it is frozen. */
  select(where: Where | undefined): readonly Item[] {
    const question = JSON.stringify(where) ?? '';
    let answer = this.#answers.get(question);
    if (answer === undefined) {
      answer = Object.freeze(this.#search(where));
      this.#answers.set(question, answer);
    }
    return answer;
  }

  #search(where: Where | undefined): Item[] {
    const selector = parseSelector(where);
    const size = (lists: number[][]): number => lists.reduce((sum, list) => sum + list.length, 0);
    const [fewest] = selector
      .filter(({ operator }) => operator === 'In')
      .map(({ key, values }) =>
        [...new Set(values)].map((value) => this.#positionsByLabel.get(`${key}=${value}`) ?? []),
      )
      .sort((a, b) => size(a) - size(b));
    const candidates = fewest?.flat().sort((a, b) => a - b) ?? [...this.items.keys()];
    return candidates
      .filter((position) => matches(selector, this.#labels[position] as StringMap))
      .map((position) => this.items[position] as Item);
  }
}
