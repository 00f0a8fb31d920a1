/** Says that a warning has been read and is expected, so that it is no longer printed. No error can be acknowledged. */
export interface Acknowledgement {
  /** Two or more words in a row of the warning's first line, such as `declare no port 9090`. */
  readonly warning: string;
  /** Why it is right here, for the next reader. */
  readonly reason: string;
  /** An id glob such as `prod-eu/worker/*`. @default all that the template, the cluster or the fleet has */
  readonly id?: string;
}
