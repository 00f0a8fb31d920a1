import type { DataMap } from '../../../core/data';
import type { SchemaNode } from '../../../core/schema-node';
import type { KubeObject } from '../../../kubernetes/objects';
import type { ImportedEntry } from '../model';

/** A template that is known only by what it renders, since its user may have edited it. */
export interface ExistingTemplate {
  readonly name: string;
  readonly schema: SchemaNode;
  /** The values of its instances, on any cluster. */
  readonly examples: readonly DataMap[];
  /** The objects on the target cluster, without our labels. Undefined if the schema or the template refuses. */
  render(entry: ImportedEntry): Objects | undefined;
}

export type Objects = readonly KubeObject[];
