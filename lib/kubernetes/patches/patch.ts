/** Picks objects of one instance. Every field that is given must match. */
export interface PatchTarget {
  readonly kind?: string;
  readonly name?: string;
  readonly apiVersion?: string;
  readonly namespace?: string;
}

/** One operation of RFC 6902. */
export interface JsonPatchOperation {
  readonly op: 'add' | 'remove' | 'replace' | 'move' | 'copy' | 'test';
  readonly path: string;
  readonly from?: string;
  readonly value?: unknown;
}

/** A change to an instance's rendered objects. One that matches no object is an error. */
export interface Patch {
  readonly target: PatchTarget;
  /** A map is a strategic merge patch, and a list is a JSON patch. */
  readonly patch: Readonly<Record<string, unknown>> | readonly JsonPatchOperation[];
}
