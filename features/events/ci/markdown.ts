import { printable, printableLine } from '../../../display/printable';
import { cost, counted, duration, statusWord, valueText } from '../../../display/words';
import type { Environment } from '../../../project/variables';
import { whereItFailed } from '../../../protocol/failure';
import { idWithItem } from '../../../protocol/questions';
import { isOpen, type Question, type Run, type StepRecord } from '../../../protocol/run';
import { mapStrings } from '../../../protocol/text';
import { withMark } from '../github/mark';
import { hidingSecrets } from './secrets';

// Whatever a flow, a model or a command wrote stands in code, where GitHub makes no mention, link, image or HTML of it.

// In bytes. Together they stay below the 65,536 characters that a comment may have.
const NAME_BYTES = 80;
const ID_BYTES = 200;
const PLACE_BYTES = 800;
const QUESTION_BYTES = 1500;
const ERROR_BYTES = 8000;
const OUTPUT_BYTES = 24_000;
const MOST_ROWS = 60;
const MOST_QUESTIONS = 5;

const MARKS: Record<Run['status'] | StepRecord['status'], string> = {
  running: '⏳',
  waiting: '❓',
  passed: '✅',
  completed: '✅',
  failed: '❌',
  rejected: '🚫',
  cancelled: '⏹️',
};

/** A run's summary, for a comment. It has the mark of a run's own comments, so it sets off no trigger. */
export function markdownOf(given: Run, environment: Environment): string {
  // A colour code within a secret would keep it from being found, and so would a cut.
  const run = hidingSecrets(environment)(mapStrings({ ...given, vars: {} }, printable));
  const { id, flow, status, error, output, questions, startedAt, endedAt, usage } = run;
  const elapsed = (endedAt ? Date.parse(endedAt) : Date.now()) - Date.parse(startedAt);
  const facts = [`Run ${code(id, ID_BYTES)}`, duration(elapsed), money(usage.costUsd)];
  const sections = [
    `### ${MARKS[status]} ${code(flow)}: ${statusWord(run)}`,
    facts.filter(Boolean).join(' · '),
    stepTable(run.steps),
    ...questions.slice(0, MOST_QUESTIONS).map((question) => questionText(question, isOpen(status))),
    questions.length > MOST_QUESTIONS &&
      `And ${counted(questions.length - MOST_QUESTIONS, 'more question')}.`,
    error &&
      `**Error in** ${code(whereItFailed(error), PLACE_BYTES)}\n\n${block(error.message, ERROR_BYTES)}`,
    output !== null &&
      output !== '' &&
      `**${status === 'completed' ? 'Result' : 'Last output'}**\n\n${block(valueText(output), OUTPUT_BYTES)}`,
  ];
  return withMark(sections.filter(Boolean).join('\n\n'), 'summary');
}

/** A step that ran several times has one row. Of many rows, the last ones say how the run ended. */
function stepTable(steps: StepRecord[]): string {
  const byNode = new Map<string, StepRecord[]>(steps.map(({ node }) => [node, []]));
  for (const step of steps) byNode.get(step.node)?.push(step);
  if (byNode.size === 0) return '';
  const left = byNode.size - MOST_ROWS;
  return [
    '| Step | Status | Time | Cost |',
    '| --- | --- | --: | --: |',
    ...(left > 0 ? [`| ${counted(left, 'earlier step')} | | | |`] : []),
    ...[...byNode.values()].slice(-MOST_ROWS).map(row),
  ].join('\n');
}

function row(executions: StepRecord[]): string {
  const { name = '', capture } = executions[0] ?? {};
  const counts = new Map<StepRecord['status'], number>();
  for (const { status } of executions) counts.set(status, (counts.get(status) ?? 0) + 1);
  const sum = (field: 'ms' | 'costUsd'): number => executions.reduce((total, step) => total + step[field], 0);
  const cells = [
    // A bar ends a cell even in code, and readers differ on how it is escaped.
    code((capture ? `${name}:${capture}` : name).replaceAll('|', '¦')),
    [...counts]
      .map(([status, count]) => `${MARKS[status]} ${executions.length > 1 ? `${count} ` : ''}${status}`)
      .join(', '),
    duration(sum('ms')),
    money(sum('costUsd')),
  ];
  return `| ${cells.join(' | ')} |`;
}

function questionText(question: Question, isWaiting: boolean): string {
  const heading = isWaiting ? 'Waiting for an answer to' : 'Nobody was there to answer';
  return `**${heading}** ${code(idWithItem(question), ID_BYTES)}\n\n${block(question.prompt, QUESTION_BYTES)}`;
}

function money(usd: number): string {
  return cost(usd).replace('<', '&lt;');
}

function code(text: string, bytes = NAME_BYTES): string {
  const shown = within(bytes, printableLine(text), '…') || '…';
  const ticks = ticksFor(shown, 1);
  return ticks.length > 1 ? `${ticks} ${shown} ${ticks}` : `${ticks}${shown}${ticks}`;
}

function block(text: string, bytes: number): string {
  const shown = within(bytes, text.trimEnd(), '\n… (the middle is left out) …\n');
  const fence = ticksFor(shown, 3);
  return `${fence}text\n${shown}\n${fence}`;
}

/** More backticks than the text has in a row. */
function ticksFor(text: string, least: number): string {
  const runs = text.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((most, { length }) => Math.max(most, length + 1), least));
}

/** Keeps the start and the end of a long text. GitHub miscounts a very long row of backticks, so that is broken up. */
function within(bytes: number, text: string, gap: string): string {
  const whole = Buffer.from(text.replace(/`{16}(?=`)/g, '$& '));
  if (whole.length <= bytes) return whole.toString();
  const [start, end] = [whole.subarray(0, bytes / 2), whole.subarray(-bytes / 2)];
  return `${start.toString().replace(/\ufffd$/, '')}${gap}${end.toString().replace(/^\ufffd+/, '')}`;
}
