import { z } from 'zod';
import { UsageError } from '../../project/errors';
import { suggest } from '../../project/suggestions';
import { teamOf } from '../../project/team';
import type { Workspace } from '../../project/workspace';
import { isOpen } from '../../protocol/run';
import { oneLine } from '../../protocol/text';
import type { ListedRun, ProjectState } from './project-state';
import { paramsOf, paramsSchema } from './start';

// What a model made of a sentence is only a proposal. These rules decide what it may lead to.

const PLAIN_YES =
  /^((yes|ok(ay)?|sure),? )?(yes|ok(ay)?|go( ahead| on)?|approved?|lgtm|looks good( to me)?|ship it|do it|proceed)(,? please)?[.!]*$/i;
const PLAIN_RESUME = /^resume( the| my)?( last| latest| previous)?( run)?[.!]*$/i;

export const intentSchema = z.object({
  action: z.enum(['start', 'resume', 'approve', 'reject', 'answer', 'back', 'skip', 'unclear']),
  reason: z.string(),
  flow: z.string(),
  params: paramsSchema,
  run: z.string(),
  question: z.string(),
  step: z.string(),
  text: z.string(),
});

export type Intent = z.infer<typeof intentSchema>;

/** One of these is not empty: a `problem` for the model, a `question` for the person, or the `action` to take. */
export interface IntentResult {
  problem: string;
  question: string;
  action: Intent | '';
  summary: string;
  confirm: 'always' | 'unless agreed' | 'never';
}

const NO_INTENT = { reason: '', flow: '', params: [], run: '', question: '', step: '', text: '' };
const NO_READING = { problem: '', question: '', action: '', summary: '', confirm: 'never' } as const;

/** For the few sentences that need no model. */
export function plainIntent(request: string, { runs }: ProjectState): Intent | undefined {
  const [last] = runs;
  if (PLAIN_RESUME.test(request.trim())) {
    if (!last) throw new UsageError('this project has no runs yet');
    return { ...NO_INTENT, action: 'resume', run: last.id };
  }
  if (!PLAIN_YES.test(request.trim())) return undefined;
  const open = runs.flatMap(({ id, questions }) => questions.map((question) => ({ run: id, question })));
  const [only, another] = open;
  if (!only) throw new UsageError('no run of this project waits for you');
  if (another || only.question.kind !== 'approval') return undefined;
  return { ...NO_INTENT, action: 'approve', run: only.run, question: only.question.id };
}

/** `wanted` is the flow that the person has picked, if they have. */
export function readIntent(
  request: string,
  intent: Intent,
  state: ProjectState,
  workspace: Workspace,
  wanted: string,
): IntentResult {
  const { action, text } = intent;
  if (action === 'unclear') return { ...NO_READING, question: text || 'What would you like to happen?' };
  if (wanted && (action !== 'start' || intent.flow !== wanted)) return refused(`it must start ${wanted}`);
  if (action === 'start') return readStart(request, intent, state, workspace);
  const run = state.runs.find(({ id }) => id === intent.run);
  if (!run) return refused(`\`${intent.run}\` is not one of the runs`);
  if (action !== 'resume') return readReply(request, intent, run, state);
  return taken(
    intent,
    isOpen(run.status) ? `Follow ${run.id}, which has not ended.` : `Resume ${run.id}.`,
    PLAIN_RESUME.test(request.trim()) ? 'never' : 'unless agreed',
  );
}

function readStart(
  request: string,
  intent: Intent,
  { flows, names }: ProjectState,
  workspace: Workspace,
): IntentResult {
  const flow = flows.find(({ name }) => name === intent.flow);
  if (!flow) return refused(`there is no flow \`${intent.flow}\`${suggest(intent.flow, names)}`);
  const params = intent.params.filter(({ value }) => value !== '');
  const given = paramsOf(params);
  const known = flow.params.map(({ name }) => name);
  const unknown = params.find(({ name }) => !known.includes(name));
  if (unknown) return refused(`${flow.name} has no parameter ${unknown.name}${suggest(unknown.name, known)}`);
  const missing = flow.params.find(
    (param) => param.default === undefined && !Object.hasOwn(given, param.name),
  );
  // An answer would go to the model, and into history.
  if (missing?.secret)
    throw new UsageError(
      `${flow.name} needs the secret ${missing.name}. Start it with: tenuto run ${flow.name}`,
    );
  if (missing)
    return {
      ...NO_READING,
      question: `${flow.name} needs ${missing.name}. ${missing.description ?? 'What is it'}?`,
    };
  const invented = params.find(({ name, value }) => name.endsWith('COMMAND') && !request.includes(value));
  if (invented)
    return refused(`${invented.name} is run by a shell, so it must be quoted from the sentence or left out`);
  if (given.AGENTS) teamOf(given.AGENTS, workspace);

  const lines = params.map(({ name, value }) => `  ${name}: ${value}`);
  const heading = `Run ${flow.name}${flow.weight ? ` (${flow.weight})` : ''}. ${intent.reason}`;
  return taken({ ...intent, params }, [heading, ...lines].join('\n'), 'unless agreed');
}

function readReply(request: string, intent: Intent, run: ListedRun, state: ProjectState): IntentResult {
  const { action, text, step } = intent;
  const question = run.questions.find(({ id }) => id === intent.question);
  if (!question) return refused(`${run.id} has no open question \`${intent.question}\``);
  const about = `${question.id} of ${run.id}${question.prompt && ` ("${oneLine(question.prompt, 200)}")`}`;
  const isOnlyOne = state.runs.flatMap(({ questions }) => questions).length === 1;
  const usual = isOnlyOne ? 'never' : 'unless agreed';

  if (action === 'skip')
    return taken(
      { ...intent, text: request },
      `Cancel ${run.id}, and give what it has so far to one agent that starts coding.`,
      'unless agreed',
    );
  if (action === 'reject') return taken({ ...intent, text: request }, `Reject ${about}.`, 'unless agreed');
  if (action === 'back') {
    const target = run.steps.find(({ id }) => id === step);
    if (target && (target !== run.steps.at(-1) || !question.canRetry))
      return taken(
        intent,
        `Take ${run.id} back to ${target.name}, and run it again from there.`,
        'unless agreed',
      );
    if (!question.canRetry)
      return refused('that question cannot have its last step redone: name a `step`, or answer it');
    return taken(
      { ...intent, step: '', text: request },
      `Have the work before ${about} redone, with your words as the note.`,
      usual,
    );
  }
  if ((action === 'approve') !== (question.kind === 'approval'))
    return refused(
      `${question.id} takes ${question.kind === 'approval' ? 'a decision, not an answer' : 'an answer in words'}`,
    );
  // No model's reading of a sentence approves anything by itself. A choice may be an approval too.
  if (action === 'approve')
    return taken(intent, `Approve ${about}.`, plainIntent(request, state) ? 'never' : 'always');
  if (question.choices && !question.choices.includes(text))
    return refused(`\`text\` must be one of: ${question.choices.join(', ')}`);
  const isQuoted = request.trim().toLowerCase() === text.trim().toLowerCase();
  return taken(intent, `Answer ${about} with: ${text}`, isQuoted ? usual : 'always');
}

function taken(action: Intent, summary: string, confirm: IntentResult['confirm']): IntentResult {
  return { ...NO_READING, action, summary, confirm };
}

function refused(problem: string): IntentResult {
  return { ...NO_READING, problem };
}
