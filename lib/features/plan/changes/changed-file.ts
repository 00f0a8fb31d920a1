import type { AnyTemplate } from '../../../config/template';
import type { Header } from '../../../formats/header';
import type { ObjectPair } from '../../../gate/pair-objects';
import type { Difference } from '../../../kubernetes/diff-values';
import type { ResolvedInstance } from '../../../resolve/model';

/** An instance's file, or a `_fleet/` file, that differs. The headers are the same object if their text is the same. */
export interface ChangedFile {
  readonly id: string;
  /** The working copy of its template, if the fleet still has it. */
  readonly template: AnyTemplate | undefined;
  readonly instance: ResolvedInstance | undefined;
  readonly oldText: string;
  readonly newText: string;
  readonly oldHeader: Header | undefined;
  readonly newHeader: Header | undefined;
}

/** One of its objects that differs, with the fields that do. */
export interface ChangedPair extends ObjectPair {
  readonly differences: readonly Difference[];
}
