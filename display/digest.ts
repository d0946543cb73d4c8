import type { Value } from '../dsl/compiled-flow';
import type { Question, Run, RunSummary, StepRecord } from '../protocol/run';
import { cut, preview } from '../protocol/text';
import { latestOf } from './words';

const MOST = { steps: 50, vars: 30, questions: 10 };
const LONGEST = { output: 20_000, text: 4000, variable: 500 };

/** A run, small enough for a model's context however large it is. */
export interface RunDigest extends RunSummary {
  vars: Record<string, Value>;
  /** The latest ones. */
  steps: (Pick<StepRecord, 'id' | 'name' | 'item' | 'status'> & { news?: string })[];
  stepCount: number;
}

export function digestOf(run: Run): RunDigest {
  const { id, flow, project, status, startedAt, endedAt, usage, error, paused, awaiting, isCancelling } = run;
  const vars = Object.entries(run.vars).slice(-MOST.vars);
  return {
    ...{ id, flow, project, status, startedAt, endedAt, usage, paused, awaiting, isCancelling },
    output: preview(run.output, LONGEST.output),
    error: error && { ...error, message: cut(error.message, LONGEST.text) },
    questions: run.questions.slice(0, MOST.questions).map(shortened),
    vars: Object.fromEntries(vars.map(([name, value]) => [name, preview(value, LONGEST.variable)])),
    steps: run.steps.slice(-MOST.steps).map((step) => ({
      id: step.id,
      name: step.name,
      item: step.item,
      status: step.status,
      news: latestOf(step) || undefined,
    })),
    stepCount: run.steps.length,
  };
}

export function shortened(question: Question): Question {
  const { prompt, context } = question;
  return { ...question, prompt: cut(prompt, LONGEST.text), context: cut(context, LONGEST.text) };
}
