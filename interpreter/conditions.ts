import type { Condition, Node, Reference } from '../dsl/compiled-flow';
import { renderForModel } from './event';
import type { Frame } from './frame';
import { isBinary } from './large-values';
import type { Outcome } from './outcome';
import { ValueError } from './values';

export type ModelCondition = Extract<Condition, { kind: 'model' }>;

export interface ConditionContext {
  frame: Frame;
  subject: Outcome;
  askModel: (condition: ModelCondition) => Promise<boolean>;
  noOtherArmHolds: boolean;
}

/** Throws a `ValueError` when it cannot be decided. */
export async function holds(condition: Condition, context: ConditionContext): Promise<boolean> {
  const { subject, frame } = context;
  const { scope } = frame;
  const { reader } = scope;
  switch (condition.kind) {
    case 'status':
      return (subject.status === 'passed') === condition.passed;
    case 'branches': {
      const fits = (branch: Outcome): boolean => (branch.status === 'passed') === condition.passed;
      const branches = subject.branches ?? [subject];
      if (condition.quantifier === 'any') return branches.some(fits);
      // With no items, nothing has failed.
      return branches.every(fits) && (condition.passed || branches.length > 0);
    }
    case 'status-of': {
      const outcome = scope.outcomeOf(condition.variable);
      if (!outcome) return false;
      const output = outcome.captured ?? outcome.output;
      const field = isBinary(output) ? null : await reader.read('fieldHolds', output, condition.field);
      return field ?? (outcome.status === 'passed') !== ['failed', 'rejected'].includes(condition.field);
    }
    case 'truthy':
      return reader.read('isTruthy', await scope.evaluate(condition.operand));
    case 'compare': {
      const { left, operator, right } = condition;
      return reader.read('compare', await scope.evaluate(left), operator, await scope.evaluate(right));
    }
    case 'not':
      return !(await holds(condition.condition, context));
    case 'and':
    case 'or': {
      const decisive = condition.kind === 'or';
      for (const part of condition.conditions) if ((await holds(part, context)) === decisive) return decisive;
      return !decisive;
    }
    case 'available':
      return condition.known && frame.effects.available(condition.runner);
    case 'model':
      return context.askModel(condition);
    case 'else':
      return context.noOtherArmHolds;
  }
}

export function leavesOf(condition: Condition): Condition[] {
  if (condition.kind === 'not') return leavesOf(condition.condition);
  return 'conditions' in condition ? condition.conditions.flatMap(leavesOf) : [condition];
}

/** Whether it asks how the subject, or one of its branches, ended. */
export function asksStatus(condition: Condition, subject: Outcome, { scope }: Frame): boolean {
  const belongs = (outcome: Outcome | undefined, whole: Outcome): boolean =>
    outcome?.reports === whole.reports || (whole.branches ?? []).some((branch) => belongs(outcome, branch));
  return leavesOf(condition).some(
    (leaf) =>
      leaf.kind === 'status' ||
      leaf.kind === 'branches' ||
      (leaf.kind === 'status-of' && belongs(scope.outcomeOf(leaf.variable), subject)),
  );
}

/** Puts all of a choice's questions to the model in one call. */
export async function askModel(
  node: Node,
  frame: Frame,
  conditions: ModelCondition[],
  about: { text: string; exclusive: boolean },
): Promise<Set<ModelCondition>> {
  const nameOf = (reference: Reference): string =>
    'param' in reference ? reference.param : [reference.variable, ...reference.path].join('.');
  const mentions = new Map(conditions.flatMap(({ mentions }) => mentions).map((one) => [nameOf(one), one]));
  const { scope } = frame;
  const named = [...mentions].map(async ([name, one]) => `## ${name}\n${await scope.text(one)}`);
  const evidence = await Promise.all([scope.reader.small(about.text), ...named]);
  const questions = await Promise.all(
    conditions.map(async ({ key, question }) => ({ key, question: await renderForModel(question, scope) })),
  );
  const decision = await frame.effects.decide({
    execution: frame.lane.next(node),
    questions,
    exclusive: about.exclusive,
    evidence: evidence.filter(Boolean).join('\n\n'),
  });
  if ('error' in decision) throw new ValueError(decision.error);
  return new Set(conditions.filter((_, index) => decision.holds[index]));
}
