import type { FleetView } from '../config/context';
import { memoize } from '../core/data';

/** Who has used the fleet view, and for what. */
export interface ViewUses {
  /** The templates whose `render` took it. One may keep an answer for its other instances, so all of them count. */
  readonly readers: ReadonlySet<string>;
  /** The templates whose instances were asked for. */
  readonly listed: ReadonlySet<string>;
}

/** Gives the fleet view to templates, and notes their use of it: that is how an edit reaches other clusters. */
export class ViewUse implements ViewUses {
  readonly readers = new Set<string>();
  readonly listed = new Set<string>();
  /** Whether a template of this run has asked for clusters or instances. */
  isAsked = false;
  readonly #view: FleetView;

  /** The property `fleet` of a template's render context. */
  readonly propertyFor = memoize(
    (template: string): PropertyDescriptor => ({
      enumerable: true,
      get: (): FleetView => {
        this.readers.add(template);
        return this.#view;
      },
    }),
  );

  constructor(view: FleetView) {
    const instances = (template: { readonly name: string } | string, where?: never): unknown => {
      this.isAsked = true;
      this.listed.add(typeof template === 'string' ? template : template?.name);
      return view.instances(template as string, where);
    };
    const clusters: FleetView['clusters'] = (where) => {
      this.isAsked = true;
      return view.clusters(where);
    };
    this.#view = Object.freeze({ name: view.name, clusters, instances: instances as FleetView['instances'] });
  }

  add({ readers, listed }: ViewUses): void {
    for (const name of readers) this.readers.add(name);
    for (const name of listed) this.listed.add(name);
  }

  soFar(): ViewUses {
    return { readers: new Set(this.readers), listed: new Set(this.listed) };
  }
}
