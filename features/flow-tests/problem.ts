import { TenutoError } from '../../project/errors';

/** The test itself is wrong or incomplete, whatever the flow does. */
export class TestProblem extends TenutoError {
  override name = 'TestProblem';
}
