import type { DataMap } from '../core/data';
import type { ResolvedInstance } from './model';

type ValuesOf = (instance: ResolvedInstance) => Readonly<DataMap>;

/** Each read of an instance's values through the fleet view passes here, so that a render can be followed. */
export class ValueLens {
  valuesOf: ValuesOf = ({ values }) => values;

  during<Result>(valuesOf: ValuesOf, work: () => Result): Result {
    const before = this.valuesOf;
    this.valuesOf = valuesOf;
    try {
      return work();
    } finally {
      this.valuesOf = before;
    }
  }
}
