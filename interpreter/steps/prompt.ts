import type { AgentStep } from '../../dsl/compiled-flow';
import { escapeTags, fromPerson, quoted } from '../../protocol/tags';
import type { AgentRequest } from '../effects';
import { readsEvent, renderForModel } from '../event';
import type { Frame, Retry } from '../frame';
import { describeReports, type Outcome, type Report } from '../outcome';
import { asText } from '../values';

const SLASH_COMMAND = /^\/[\w.:-]+\s/;
const SENT_BACK = 'A person reviewed that attempt and asked for another.';

/** What an agent is asked: its context, its task, and what people have said. Each is marked as what it is. */
export async function promptFor(
  step: AgentStep,
  { scope, retries = [] }: Frame,
  { reports, looped }: Outcome,
): Promise<Pick<AgentRequest, 'prompt' | 'identity' | 'slashCommand'>> {
  const wantsContext = step.context === 'always' || (step.context === 'after-jump' && looped);
  const tag = looped ? 'previous_pass' : 'previous_step';
  const whole = wantsContext ? describeReports(reports) : '';
  const context = wantsContext ? await scope.reader.small(whole) : '';
  const task = await scope.render(step.prompt);
  const wholeFeedback = paragraphs(retries.map(unmarked));
  const feedback = wholeFeedback && (await scope.reader.small(wholeFeedback));

  // What was too large has become a token, with the people's words still in it.
  const material = wantsContext && context === whole ? describeReports(reports.map(withoutWords)) : context;
  const attempts = feedback === wholeFeedback ? retries : [{ attempt: feedback, note: notesOf(retries) }];
  // A prompt with variables gets no context. Words that no variable holds would then reach nobody.
  const heard = reports.filter(
    ({ said }) => wantsContext || (step.context !== 'never' && said?.isCaptured === false),
  );
  return {
    prompt: paragraphs([
      material && quoted(tag, material),
      escapeTags(readsEvent({ text: step.prompt }, scope) ? await renderForModel(step.prompt, scope) : task),
      ...heard.map(wordsOf),
      ...attempts.map(marked),
    ]),
    identity: paragraphs([context && `<${tag}>\n${context}\n</${tag}>`, task, feedback]),
    slashCommand: startsWithCommand(step) ? task.split('\n', 1)[0] : undefined,
  };
}

/** No value can start a skill, only the flow's own text. */
function startsWithCommand({ prompt: [first, next] }: AgentStep): boolean {
  return typeof first === 'string' && SLASH_COMMAND.test(next === undefined ? `${first} ` : first);
}

function withoutWords(report: Report): Report {
  return report.said ? { ...report, output: '' } : report;
}

function wordsOf({ said, output }: Report): string {
  return said && output !== '' ? `At ${said.at}, a person said:\n${fromPerson(asText(output))}` : '';
}

function marked({ attempt, note }: Retry): string {
  return `${quoted('earlier_attempt', attempt)}\n\n${SENT_BACK}${note && ` Their note:\n${fromPerson(note)}`}`;
}

function unmarked({ attempt, note }: Retry): string {
  return `<earlier_attempt>\n${attempt}\n</earlier_attempt>\n\n${SENT_BACK}${note && ` Their note:\n${note}`}`;
}

function notesOf(retries: Retry[]): string {
  return paragraphs(retries.map(({ note }) => note));
}

function paragraphs(parts: string[]): string {
  return parts.filter(Boolean).join('\n\n');
}
