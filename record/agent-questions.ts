import type { Answer } from '../interpreter';
import { asText } from '../interpreter/values';
import { DAILY_BUDGET_QUESTION } from '../protocol/daily-budget';
import { dollars } from '../protocol/usage';
import type { AgentEvent } from './agent';
import type { QuestionSpec } from './questions';

// The questions that no step of the flow asks: an agent's own, and those about money.

interface AskingStep {
  id: string;
  name: string;
}

export function agentQuestion(
  { id, name }: AskingStep,
  { part, question }: Extract<AgentEvent, { type: 'question' }>,
): QuestionSpec {
  return {
    key: `${id} ${part}`,
    step: id,
    name: name.replace(/^\$/, ''),
    context: '',
    canRetry: false,
    kind: 'text',
    markdown: ['prompt'],
    ...question,
  };
}

/** What the agent is told. */
export function replyFor(answer: Answer): string {
  if (answer.decision === 'approve') return asText(answer.value) || '(The answer was empty.)';
  return `The person declined to answer. ${'note' in answer ? answer.note : ''}`.trim();
}

export function budgetQuestion(
  { id, name }: AskingStep,
  whose: 'run' | 'step',
  spentUsd: number,
  capUsd: number,
): QuestionSpec {
  const who = whose === 'run' ? 'The run' : `The step ${name}`;
  return {
    key: whose === 'run' ? 'budget' : `${id} budget`,
    step: id,
    name: 'budget',
    kind: 'text',
    prompt: `${who} has spent ${dollars(spentUsd)} of its ${dollars(capUsd)} budget. Give a new budget in dollars, or reject to stop.`,
    context: '',
    canRetry: false,
    ...asMuchAgain(spentUsd, capUsd),
  };
}

/** It is asked for all runs that wait, so it belongs to no step. */
export function dailyBudgetQuestion({
  spentUsd,
  capUsd,
}: {
  spentUsd: number;
  capUsd: number;
}): QuestionSpec {
  return {
    key: DAILY_BUDGET_QUESTION,
    step: '',
    name: DAILY_BUDGET_QUESTION,
    kind: 'text',
    prompt: `All runs together have spent ${dollars(spentUsd)} today, and the daily budget is ${dollars(capUsd)}. Give a new budget for today in dollars, or reject to let them wait until tomorrow. To change it for good, set dailyBudget in the config.yaml of Tenuto's home.`,
    context: '',
    canRetry: false,
    ...asMuchAgain(spentUsd, capUsd),
  };
}

function asMuchAgain(spentUsd: number, capUsd: number): Pick<QuestionSpec, 'default' | 'above'> {
  return { default: (Math.ceil((spentUsd + capUsd) * 100) / 100).toFixed(2), above: spentUsd };
}

/** Absent if the person chose to stop. */
export function budgetIn(answer: Answer): number | undefined {
  return answer.decision === 'approve' ? Number(answer.value) : undefined;
}
