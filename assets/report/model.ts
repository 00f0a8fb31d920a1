// Only types may come from the library: the package has no lib/, and a browser could not run it.
export type * from '../../lib/features/report/model';
