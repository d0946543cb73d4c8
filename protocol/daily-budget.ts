import type { StepContext } from './step';

// What a run and its activities say to each other about the daily budget, which all runs of a home share.

export const DAILY_BUDGET_QUESTION = 'daily-budget';

/** With neither field, some of the budget is left, but requests that are under way may need it. */
export interface DailyBudgetWait {
  /** The run that holds the one question. */
  askedIn?: string;
  /** A person has said that no more is to be spent today. */
  isDeclined?: boolean;
}

export interface DailyBudgetWatch {
  context: StepContext;
  /** As the run has it. The watch ends when that is no longer so. */
  known: DailyBudgetWait;
}

/** With no `wait`, the run may go on. */
export type DailyBudgetStanding =
  { wait?: never } | { wait: DailyBudgetWait; spentUsd: number; capUsd: number };

export interface DailyBudgetAnswer {
  context: StepContext;
  /** Absent if the person said no. */
  raisedUsd?: number;
}
