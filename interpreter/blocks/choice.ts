import type { Arm, Choice, Node, Test } from '../../dsl/compiled-flow';
import {
  askModel,
  asksStatus,
  type ConditionContext,
  holds,
  leavesOf,
  type ModelCondition,
} from '../conditions';
import type { Frame } from '../frame';
import { Halt } from '../halt';
import { describeReports, failed, isUnhandledFailure, type Outcome, passed, passThrough } from '../outcome';
import { ValueError } from '../values';

export async function runChoice(choice: Choice, frame: Frame, subject: Outcome): Promise<Outcome> {
  const asks = (test: Test): boolean => asksStatus(test.condition, subject, frame);
  const statusTests = choice.arms.flatMap(({ tests }) => tests.filter(asks));
  if (isUnhandledFailure(subject) && statusTests.length === 0) return subject;

  const arms = await armsThatHold(choice, frame, subject);
  const handles =
    statusTests.some(({ capture }) => capture !== undefined) ||
    arms.some((arm) => isElse(arm) || arm.tests.some((test) => statusTests.includes(test)));
  if (isUnhandledFailure(subject) && !handles) return subject;

  let outcome: Outcome = subject.status === 'passed' ? { ...subject, captured: '' } : passThrough(subject);
  for (const arm of arms) {
    outcome = await runArm(arm, frame, subject);
    if (outcome.jumpTo !== undefined || outcome.status !== 'passed') break;
  }
  return outcome;
}

export async function runArm(arm: Arm, frame: Frame, subject: Outcome): Promise<Outcome> {
  frame.effects.observe({ type: 'arm-taken', arm });
  const handled = { ...subject, handled: true };
  const outcome = arm.body ? await frame.run(arm.body, frame, handled) : handled;
  if (outcome.jumpTo === undefined) return outcome.handled ? passThrough(outcome) : outcome;
  // The next pass must hear why it is needed, whatever else ran on the way to the jump.
  return { ...outcome, reports: [...new Set([...subject.reports, ...outcome.reports])] };
}

export function isElse(arm: Arm): boolean {
  return arm.tests.some(({ condition }) => condition.kind === 'else');
}

/** In order. All are decided before any runs. */
export async function armsThatHold(
  choice: Node & { arms: Arm[] },
  frame: Frame,
  subject: Outcome,
): Promise<Arm[]> {
  let answers: Promise<Set<ModelCondition>> | undefined;
  const context: ConditionContext = {
    frame,
    subject,
    noOtherArmHolds: true,
    async askModel(condition) {
      const about = { text: describeReports(subject.reports), exclusive: false };
      answers ??= askModel(choice, frame, modelConditions(choice.arms), about);
      return (await answers).has(condition);
    },
  };
  const holding = new Set<Arm>();
  for (const group of [choice.arms.filter((arm) => !isElse(arm)), choice.arms.filter(isElse)]) {
    context.noOtherArmHolds = holding.size === 0;
    for (const arm of group) if ((await allHold(arm.tests, context)) && arm.body) holding.add(arm);
  }
  return choice.arms.filter((arm) => holding.has(arm));
}

export function modelConditions(arms: Arm[]): ModelCondition[] {
  const leaves = arms.flatMap(({ tests }) => tests.flatMap(({ condition }) => leavesOf(condition)));
  return leaves.filter((leaf) => leaf.kind === 'model');
}

async function allHold(tests: Test[], context: ConditionContext): Promise<boolean> {
  let result = true;
  for (const { condition, capture, text } of tests) {
    try {
      result &&= await holds(condition, context);
    } catch (error) {
      throw undecidable(`(${text})`, error);
    }
    if (capture !== undefined) context.frame.scope.capture(capture, passed(capture, result));
  }
  return result;
}

export function undecidable(name: string, error: unknown): unknown {
  return error instanceof ValueError
    ? new Halt(failed(name, `cannot be decided: ${error.message}`), true)
    : error;
}
