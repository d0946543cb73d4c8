import type { Answer, Decision, DecisionRequest, QuestionRequest } from '../../interpreter';
import { shapeErrors } from '../../interpreter/shapes';
import { asText } from '../../interpreter/values';
import { suggest } from '../../project/suggestions';
import type { MockQueue } from './mock-queue';
import type { Placeholders } from './placeholders';
import { TestProblem } from './problem';
import type { Mock } from './spec';

/** What a person with no mock says. */
export function usualAnswer(question: QuestionRequest, placeholders: Placeholders): Answer {
  const { execution, kind, choices, fields } = question;
  const placeholder = placeholders.of(execution.node, fields && { type: 'object', fields });
  return {
    decision: 'approve',
    value: kind === 'approval' ? '' : (question.default ?? choices?.[0] ?? placeholder),
  };
}

/** Refuses an answer that a real run would not take. */
export function mockedAnswer(question: QuestionRequest, key: string, mock: Mock): Answer {
  const { execution, kind, choices, fields } = question;
  const { name } = execution.node;
  const refusal = (why: string): TestProblem => new TestProblem(`mocks.${key}: ${why}`);

  if (mock.$fail !== undefined) return { decision: 'reject', note: mock.$fail };
  if (mock.$retry !== undefined) {
    if (!question.canRetry) throw refusal(`there is no step before ${name} that can run again`);
    return { decision: 'retry', note: mock.$retry };
  }
  if (mock.$timeout) {
    if (question.timeoutMs === undefined)
      throw refusal(
        `${name} has no \`timeout\`, so it would wait for ever; \`unattended: true\` tests a fallback`,
      );
    return { decision: 'timeout' };
  }

  const value = mock.$output ?? '';
  if (kind === 'approval' && value === false)
    throw refusal('a plain value approves, with that note; to reject, write `{$fail: "why"}`');
  if (choices && !choices.includes(asText(value)))
    throw refusal(`${name} does not offer \`${asText(value)}\`${suggest(asText(value), choices)}`);
  const [misfit] = fields ? shapeErrors(value, { type: 'object', fields }, 'the answer') : [];
  if (misfit) throw refusal(misfit);
  return { decision: 'approve', value: fields ? value : asText(value) };
}

/** What the model says, going by the test's `conditions`. */
export function mockedDecision({ questions, exclusive }: DecisionRequest, conditions: MockQueue): Decision {
  const keys = [...new Set(questions.map(({ key }) => key))];
  const answers = new Map(keys.map((key) => [key, conditions.next(key)]));
  const error = [...answers.values()].find((answer) => answer?.$fail !== undefined)?.$fail;
  if (error !== undefined) return { error };

  const holding = keys.filter((key) => answers.get(key)?.$output === true);
  if (exclusive && holding.length > 1)
    throw new TestProblem(
      `conditions: a route takes one arm, but ${holding.map(quoted).join(' and ')} are true`,
    );
  const isSettled = exclusive && holding.length === 1;
  const missing = isSettled ? [] : keys.filter((key) => !answers.get(key));
  if (missing.length > 0) {
    const lines = missing.map((key) => `  ${quoted(key)}: true  # or false`);
    throw new TestProblem(
      ['a model would decide this, so answer it under `conditions`:', ...lines].join('\n'),
    );
  }
  return { holds: questions.map(({ key }) => holding.includes(key)), reason: 'the test says so' };
}

function quoted(key: string): string {
  return JSON.stringify(key);
}
