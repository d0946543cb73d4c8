import { type Diagnostic, isError, type Value } from '../../dsl';
import { type Ending, interpret, type StepStatus } from '../../interpreter';
import { CompileError, TenutoError } from '../../project/errors';
import type { FlowLookup } from '../../project/flow-files';
import type { UnsavedFiles } from '../../project/text-files';
import { type ArmCoverage, armsOf } from './coverage';
import { unmetOf } from './expectations';
import { type FlowTest, loadTest } from './load';
import { MockEffects } from './mock-effects';
import { TestProblem } from './problem';

export { type ArmCoverage, mergeCoverage } from './coverage';
export { findTests } from './files';

export interface TestedStep {
  name: string;
  /** The id of its node in the compiled flow. */
  node: string;
  status: StepStatus;
  /** Its place in the run: a position, then a branch and a position for each group that it is in. */
  order: number[];
  /** The indexes in `order` of branches that are a block's steps or its clean-ups, and so follow one another. */
  inSequence: number[];
}

export interface TestResult {
  file: string;
  passed: boolean;
  /** The names of the steps that ran. */
  path: string[];
  /** Why it did not pass. */
  message: string | null;
  steps: TestedStep[];
  /** Absent when the flow did not get to its end. */
  ending?: Ending;
  vars: Record<string, Value>;
  arms: ArmCoverage[];
  /** The errors that kept the flow from compiling. */
  errors: Diagnostic[];
}

/** Runs a `.flow.test` file on the real interpreter. A fault in the file is a failed test, not an exception. */
export async function testFlow(
  file: string,
  lookup: FlowLookup,
  unsaved?: UnsavedFiles,
): Promise<TestResult> {
  try {
    return { file, ...(await run(loadTest(file, lookup, unsaved))) };
  } catch (error) {
    if (!(error instanceof TenutoError)) throw error;
    const errors = error instanceof CompileError ? error.diagnostics.filter(isError) : [];
    return {
      file,
      passed: false,
      path: [],
      message: error.message,
      steps: [],
      vars: {},
      arms: [],
      errors,
    };
  }
}

async function run({ compiled, spec, params }: FlowTest): Promise<Omit<TestResult, 'file'>> {
  const { event, unattended, fallback } = spec;
  if (event && !compiled.trigger) throw new TestProblem('event: the flow has no `@on`');
  const effects = new MockEffects(compiled, spec);
  const flow = interpret(compiled, effects, { params, event, unattended, fallback });
  const problems: string[] = [];
  const ending = await flow.ending.catch((error: unknown) => {
    if (!(error instanceof TenutoError)) throw error;
    problems.push(error.message);
    return undefined;
  });
  const steps = effects.trace.steps();
  const vars = flow.variables();
  if (ending && spec.expect) problems.push(...unmetOf(spec.expect, { ending, vars, steps }));
  return {
    passed: problems.length === 0,
    path: steps.map(({ node }) => node.name),
    message: problems.join('\n') || null,
    steps: steps.map(({ node, status, order }) => ({
      name: node.name,
      node: node.id,
      status,
      order,
      inSequence: effects.trace.cleanUpsIn(order),
    })),
    ending,
    vars,
    arms: armsOf(compiled, effects.trace.armsTaken),
    errors: [],
  };
}
