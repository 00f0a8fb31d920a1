import type { StringMap } from '../core/data';
import type { Where } from '../kubernetes/selector';

/** A cluster as templates see it. */
export interface ClusterView {
  readonly name: string;
  readonly labels: StringMap;
  readonly kubernetesVersion: string | undefined;
  /** The path of a file in `clusters/<cluster>/files/`. */
  readonly file: (path: string) => string;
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

/** What `render` knows of the instance that it renders. */
export interface RenderContext<Values = Record<string, unknown>> extends InstanceView<Values> {
  readonly fleet: FleetView;
  /** The path of a file in the template's folder, `apps/<template>/`. */
  readonly file: (path: string) => string;
}

/** What a template's `namespace` function is given. */
export type NamespaceContext<Values = Record<string, unknown>> = Pick<
  InstanceView<Values>,
  'name' | 'labels' | 'values' | 'cluster'
>;
