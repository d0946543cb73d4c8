import type { Answer } from '../interpreter';
import { DAILY_BUDGET_QUESTION } from '../protocol/daily-budget';
import { type Permission, subjectOf, type Verdict, VERDICTS } from '../protocol/permissions';
import type { Question } from '../protocol/run';
import type { QuestionSpec } from './questions';

const KEY_PREFIX = 'permission ';

/** It belongs to no one step, since several may wait for it. */
export function permissionQuestion(permission: Permission, asker: string): QuestionSpec {
  const common = { ...specFor(subjectOf(permission)), name: permission.kind };
  if (permission.kind === 'sandbox') {
    const prompt = `${asker} needs a sandbox, but ${permission.problem}\n\nThe run goes on by itself once the sandbox works. Approve to let this run's commands do all that you can, or reject to refuse them.`;
    return { ...common, kind: 'approval', prompt };
  }
  if (permission.kind === 'tool') {
    const prompt = `${asker} wants to call ${permission.call}\n\nThat needs your leave, because of ${permission.by}. Approve to allow this exact call for the rest of the run.`;
    return { ...common, kind: 'approval', prompt };
  }
  return {
    ...common,
    kind: 'text',
    prompt: `${asker} wants to connect to ${permission.host}, and could send it anything that it can read. Allow that?`,
    choices: [...VERDICTS],
    default: 'for this run',
  };
}

/** For a rebuild, which finds the question in a memo. That of the daily budget is like these. Absent for any other. */
export function recordedPermissionQuestion({
  id,
  name,
  kind,
  prompt,
  choices,
}: Question): QuestionSpec | undefined {
  if (!['network', 'sandbox', 'tool', DAILY_BUDGET_QUESTION].includes(name)) return undefined;
  return { ...specFor(id), name, kind, prompt, choices };
}

export function verdictIn(answer: Answer): Verdict {
  if (answer.decision !== 'approve') return 'no';
  return VERDICTS.find((verdict) => verdict === answer.value) ?? 'for this run';
}

/** Such a question is not carried to the next Temporal run. A step that still waits asks again. */
export function isPermissionKey(key: string): boolean {
  return key.startsWith(KEY_PREFIX);
}

function specFor(subject: string): Pick<QuestionSpec, 'key' | 'step' | 'context' | 'canRetry'> {
  return { key: KEY_PREFIX + subject, step: '', context: '', canRetry: false };
}
