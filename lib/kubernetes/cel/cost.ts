/** The server's limit for one expression. Each step that is counted here costs it at least 1. */
const LIMIT = 1_000_000;
const EXCEEDED = new Error('the cost limit is exceeded');

let spent = 0;

/** Counts steps of the expression that is running, and throws once they are too many. */
export function spend(steps: number): void {
  spent += steps;
  if (spent > LIMIT) throw EXCEEDED;
}

/** Runs an expression with a budget of its own. Unlike other errors, going over it is not absorbed by `||`. */
export function withinLimit<Result>(run: () => Result): Result | Error {
  const outer = spent;
  spent = 0;
  try {
    const result = run();
    return spent > LIMIT ? EXCEEDED : result;
  } finally {
    spent = outer;
  }
}
