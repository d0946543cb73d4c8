import type { Question, Run, StepRecord } from '../../protocol/run';

/** The step that asks for this approval. Absent for any other question, such as one about the budget. */
export function checkpointOf({ steps }: Run, question: Question): StepRecord | undefined {
  if (question.kind !== 'approval') return undefined;
  const distance = ({ startedAt }: StepRecord): number =>
    Math.abs(Date.parse(startedAt) - Date.parse(question.askedAt));
  return steps
    .filter(({ status, name }) => status === 'waiting' && name === `@${question.name}`)
    .sort((left, right) => distance(left) - distance(right))[0];
}
