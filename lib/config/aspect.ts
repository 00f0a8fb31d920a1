import type { Construct } from 'constructs';
import type { InstanceView } from './context';

/** The instance whose constructs an aspect visits. */
export interface AspectContext extends InstanceView {
  /** The name of its template. */
  readonly template: string;
}

/** Sees every construct of every instance, and may change it or add others. It is a function, or has a `visit` method. */
export type Aspect =
  | ((construct: Construct, instance: AspectContext) => void)
  | { visit(construct: Construct, instance: AspectContext): void };
