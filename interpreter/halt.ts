import { joined, type Outcome } from './outcome';

/** Ends a flow where it stands, past every choice: `@stop`, `@fail`, a spent loop, an undecidable condition. */
export class Halt extends Error {
  constructor(
    readonly outcome: Outcome,
    /** It ends the flows that called this one too. */
    readonly fatal = false,
  ) {
    super(outcome.failure?.message ?? 'stopped');
  }
}

/** Unwinds a branch that has lost its race. */
export class Abandoned extends Error {}

/** Lets every branch run to its end, and then throws the gravest thing that ended one early. */
export async function settleAll(branches: Promise<Outcome>[]): Promise<Outcome> {
  const settled = await Promise.allSettled(branches);
  const group = joined(settled.flatMap((branch) => (branch.status === 'fulfilled' ? [branch.value] : [])));
  const [error] = settled
    .flatMap((branch) => (branch.status === 'rejected' ? [branch.reason as Error] : []))
    .sort((a, b) => gravityOf(b) - gravityOf(a));
  if (!error) return group;
  // A `@stop` must not pass off a sibling's failure as success.
  throw gravityOf(error) === GRAVITY.stop && group.status !== 'passed' ? new Halt(group) : error;
}

const GRAVITY = { stop: 0, failure: 1, fatal: 2, interruption: 3 };

function gravityOf(error: Error): number {
  if (!(error instanceof Halt)) return GRAVITY.interruption;
  if (error.fatal) return GRAVITY.fatal;
  return error.outcome.status === 'passed' ? GRAVITY.stop : GRAVITY.failure;
}
