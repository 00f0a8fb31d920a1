import type { Header } from '../../../formats/header';
import type { ResolvedInstance } from '../../../resolve/model';

/** An instance's file, or a `_fleet/` file, that differs. The headers are the same object if their text is the same. */
export interface ChangedFile {
  readonly id: string;
  readonly instance: ResolvedInstance | undefined;
  readonly oldText: string;
  readonly oldHeader: Header | undefined;
  readonly newHeader: Header | undefined;
}
