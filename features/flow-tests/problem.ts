import { TenutoError } from '../../project/errors';

/** A problem with one key of a test's front matter. */
export interface KeyProblem {
  /** The keys that lead to it, as in `['mocks', 'scan']`. */
  path: string[];
  message: string;
}

/** The test itself is wrong or incomplete, whatever the flow does. */
export class TestProblem extends TenutoError {
  override name = 'TestProblem';
}

export class KeyProblems extends TestProblem {
  constructor(readonly problems: KeyProblem[]) {
    super(problems.map(({ message }) => message).join('\n'));
  }
}
