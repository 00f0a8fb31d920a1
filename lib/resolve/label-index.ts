import { append, type StringMap } from '../core/data';
import { matches, parseSelector, type Where } from '../kubernetes/selector';

/** Answers selectors over a fixed list, in time that grows with the answer and not with the list. */
export class LabelIndex<Item> {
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
