import type { Outcome } from './outcome';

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

/** As `Promise.all`, but every branch runs to its end first. A failure outranks a `@stop`. */
export async function allToTheirEnd<T>(branches: Promise<T>[]): Promise<T[]> {
  const settled = await Promise.allSettled(branches);
  const errors = settled.flatMap((branch) => (branch.status === 'rejected' ? [branch.reason as Error] : []));
  const error = errors.find((reason) => !isStop(reason)) ?? errors[0];
  if (error) throw error;
  return settled.flatMap((branch) => (branch.status === 'fulfilled' ? [branch.value] : []));
}

function isStop(error: unknown): boolean {
  return error instanceof Halt && error.outcome.status === 'passed';
}
