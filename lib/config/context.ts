import type { z } from 'zod';
import type { StringMap } from '../core/data';
import type { ClusterView } from '../kubernetes/cluster-view';
import type { Where } from '../kubernetes/selector';

export type { ClusterView };

/** What a template that declares no `facts`, or no `outputs`, has of them. */
export type Nothing = Record<never, never>;

/** The cluster of the instance that is being rendered. */
export interface ClusterWithFacts<Facts = Nothing> extends ClusterView {
  /** Those that the template's `facts` schema declares, checked and frozen. */
  readonly facts: Facts;
}

/** An instance as other templates see it. */
export interface InstanceView<Values = Record<string, unknown>> {
  /** `<cluster>/<template>/<name>`. */
  readonly id: string;
  readonly name: string;
  readonly namespace: string;
  readonly labels: StringMap;
  readonly values: Values;
  /** In UTC to the second, such as `2027-01-31T12:00:00Z`. */
  readonly expiresAt: string | undefined;
  readonly cluster: ClusterView;
}

/** A template, as far as the fleet view needs it to type the values. */
export interface TemplateReference<Values> {
  readonly name: string;
  readonly values: { readonly _zod: { readonly output: Values } };
}

/** A sorted, read-only view of the whole fleet. Expired instances are not in it. */
export interface FleetView {
  readonly name: string;
  clusters(where?: Where): readonly ClusterView[];
  instances<Values = Record<string, unknown>>(
    template: TemplateReference<Values> | string,
    where?: Where,
  ): readonly InstanceView<Values>[];
}

/** A template, as far as `include` and `ref` need it to type the values and the outputs. */
export interface TemplateWithOutputs<Schema, Outputs> {
  readonly name: string;
  readonly values: Schema;
  readonly outputs: ((context: never) => Outputs) | undefined;
}

/** What `render` knows of the instance that it renders. */
export interface RenderContext<Values = Record<string, unknown>, Facts = Nothing> extends InstanceView<Values> {
  readonly cluster: ClusterWithFacts<Facts>;
  readonly fleet: FleetView;
  /** The path of a file in the template's folder, `apps/<template>/`. */
  readonly file: (path: string) => string;
  /** Renders another template as a part of this instance, under the name `<name>-<id>`, and gives its outputs. */
  readonly include: <Schema, Outputs>(
    template: TemplateWithOutputs<Schema, Outputs>,
    id: string,
    ...values: Nothing extends z.input<Schema> ? [values?: z.input<Schema>] : [values: z.input<Schema>]
  ) => Outputs;
  /** Gives the outputs of an instance on the same cluster. It must exist, and must not expire before this one. */
  readonly ref: <Outputs>(template: TemplateWithOutputs<unknown, Outputs>, name: string) => Outputs;
}

/** What a template's `namespace` function is given. */
export type NamespaceContext<Values = Record<string, unknown>, Facts = Nothing> = Pick<
  RenderContext<Values, Facts>,
  'name' | 'labels' | 'values' | 'cluster'
>;

/** What a template's `outputs` function is given. */
export type OutputsContext<Values = Record<string, unknown>, Facts = Nothing> = Pick<
  RenderContext<Values, Facts>,
  'name' | 'namespace' | 'labels' | 'values' | 'cluster'
>;
