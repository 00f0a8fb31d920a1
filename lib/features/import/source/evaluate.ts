import { type DataMap, ownValue } from '../../../core/data';
import type { Expression, ImportedEntry, Inference, Part } from '../model';

/** Works out what expressions give for one entry, before its patches. */
export class Evaluator {
  readonly namespace: string;

  constructor(
    private readonly inference: Inference,
    readonly entry: ImportedEntry,
  ) {
    this.namespace = entry.namespace ?? (this.value(inference.namespace) as string);
  }

  /** Undefined where the part is left out. */
  part({ value, when }: Part): unknown {
    if (when === undefined) return this.value(value);
    const isOptional = this.inference.parameters.find(({ key }) => key === when)?.isOptional;
    const setting = this.setting(when);
    return (isOptional ? setting !== undefined : setting) ? this.value(value) : undefined;
  }

  private value(expression: Expression): unknown {
    switch (expression.type) {
      case 'name':
        return this.entry.name;
      case 'namespace':
        return this.namespace;
      case 'value':
        return this.setting(expression.key);
      case 'literal':
        return expression.value;
      case 'text':
        return expression.parts.map((part) => (typeof part === 'string' ? part : String(this.value(part)))).join('');
      case 'list':
        return expression.items.map((item) => this.part(item)).filter((item) => item !== undefined);
      case 'map': {
        const entries = expression.fields.map((field) => [field.key, this.part(field)]);
        return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as DataMap;
      }
    }
  }

  private setting(key: string): unknown {
    const own = ownValue(this.entry.values, key);
    return own !== undefined ? own : this.inference.parameters.find((parameter) => parameter.key === key)?.default;
  }
}
