import {
  ApplicationFailure,
  CancellationScope,
  CancelledFailure,
  isCancellation,
  workflowInfo,
} from '@temporalio/workflow';
import type { Plan } from '../../dsl/plan';
import { interpret, missingParams } from '../../interpreter';
import type { Run } from '../../protocol/run';
import { describeIssues, runInputSchema, type RunSetting } from '../../protocol/schemas';
import { activity, causeOf } from '../schedule';
import { Agents } from './agents';
import { Budget } from './budget';
import { Desk } from './desk';
import { DurableEffects } from './effects';
import { Publisher, shortened } from './publish';
import { type End, RunView } from './view';

interface Loaded {
  plan?: Plan;
  setting?: RunSetting;
}

/** Runs any flow. */
export async function runFlow(input: unknown): Promise<Run> {
  const view = new RunView();
  const loaded: Loaded = {};
  const publisher = new Publisher(view, () => loaded.plan);
  const end = await play(input ?? {}, view, loaded).catch(endFor);

  if (loaded.setting) {
    const { environment } = loaded.setting;
    const closing = {
      spool: workflowInfo().firstExecutionRunId,
      environment,
      cancelled: end.status === 'cancelled',
    };
    await CancellationScope.nonCancellable(() => activity('closeRun', closing, 'close the run'));
  }
  view.end(end);
  publisher.publish();

  const result = shortened(view.snapshot());
  if (end.status === 'completed') return result;
  if (end.status === 'cancelled') throw new CancelledFailure('cancelled');
  const type = end.status === 'rejected' ? 'Rejected' : 'FlowFailed';
  throw ApplicationFailure.nonRetryable(`${result.error?.step}: ${result.error?.message}`, type);
}

async function play(raw: unknown, view: RunView, loaded: Loaded): Promise<End> {
  const desk = new Desk(view);
  const { data: input, error } = runInputSchema.safeParse(raw);
  if (error) throw new Error(`the input is not valid: ${describeIssues(error)}`);

  const { workflowId, workflowType, firstExecutionRunId } = workflowInfo();
  const byName = { run: workflowId, flow: workflowType, key: firstExecutionRunId };
  const { plan, setting } =
    input.plan && input.setting
      ? { plan: input.plan, setting: input.setting }
      : await activity('prepareRun', byName, `compile ${workflowType}`);
  Object.assign(loaded, { plan, setting });
  view.project = setting.project;
  view.budgetUsd = input.budgetUsd ?? plan.budgetUsd ?? setting.budgetUsd;
  view.secrets.push(...setting.secrets);

  const missing = missingParams(plan, input.params).map(({ name }) => name);
  if (missing.length > 0) throw new Error(`missing parameters: ${missing.join(', ')}`);

  const budget = new Budget(view, desk);
  const effects = new DurableEffects(setting, view, desk, new Agents(view, desk, budget));
  const interpretation = interpret(plan, effects, input);
  view.variables = () => interpretation.variables();
  const ending = await interpretation.ending;
  return budget.refused && ending.status === 'failed' ? { ...ending, status: 'rejected' } : ending;
}

/** Even a fault in Tenuto ends the run and says why. Thrown as it is, Temporal would retry it in silence. */
function endFor(error: unknown): End {
  if (isCancellation(error)) return { status: 'cancelled', output: null, error: null };
  return {
    status: 'failed',
    output: null,
    error: { step: workflowInfo().workflowType, message: causeOf(error).error },
  };
}
