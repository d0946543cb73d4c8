import { join } from 'node:path';
import { isProgram } from '../../../dsl/programs';
import { defaultRunner } from '../../../project/runners';
import { shellWord } from '../../../protocol/shell';
import { DIST } from '../../../storage/package';
import { workerOperation } from '../../operation';
import { collect } from '../messages';
import { protectedPatterns } from '../protection';
import { taskIn } from '../record';
import { TaskContext } from './context';
import { leadsFor } from './leads';

const NOTES_GIVEN = 100;

/** What an agent on a task needs to know. `next` is `work`, `fix`, or `check` for work that is there already. */
export const brief = workerOperation({}, async (activity) => {
  const context = await TaskContext.in(activity);
  const { task, progress, plan } = context;
  const next = progress.gaps.length > 0 ? 'fix' : progress.workedOn === task.fingerprint ? 'check' : 'work';
  const agent = next === 'fix' ? task.fixer : task.worker;
  const leads = await leadsFor(context);
  const messages = await context.changeOnce((record) => collect(record, task.id));
  return {
    id: task.id,
    title: task.title,
    prompt: task.prompt,
    criteria: task.criteria.map((criterion, index) => `${index + 1}. ${criterion}`).join('\n'),
    next,
    gaps: progress.gaps.join('\n\n'),
    agent,
    evaluator: plan.roles.evaluator,
    decisions: decisionsOf(context).join('\n'),
    background: [agent.prompt, ...background(context, leads), howToMessage(context, agent.agent), messages]
      .filter(Boolean)
      .join('\n\n'),
  };
});

function background(context: TaskContext, leads: string[]): string[] {
  const { plan, task, record } = context;
  const stateOf = (id: string): string => taskIn(record, id).state;
  const neighbours = plan.tasks.filter(({ id }) => id !== task.id && stateOf(id) === 'running');
  const notes = record.notes.filter((note) => note.task === task.id || stateOf(note.task) === 'merged');
  const sections = {
    'The goal of the whole plan': plan.goal ? [plan.goal] : [],
    'What has been decided': decisionsOf(context),
    'The tasks that this one builds on, all merged': task.dependsOn.map(
      (id) => `${id}: ${taskIn(record, id).summary ?? 'done'}`,
    ),
    'Notes from earlier tasks': notes
      .slice(-NOTES_GIVEN)
      .map((note) => `${note.kind} (${note.task}): ${note.text}`),
    'The files that you are expected to touch': task.files,
    'Code that may matter, by a search for the words of the task': leads,
    'Closed to you': [protectedPatterns(plan).join(', ')],
    'The commands that will verify your work': [...new Set([...plan.verify, ...task.verify])],
    'Running beside you, in worktrees of their own': neighbours.map(({ id, title }) => `${id}: ${title}`),
  };
  return Object.entries(sections)
    .filter(([, lines]) => lines.length > 0)
    .map(([heading, lines]) => `${heading}:\n${lines.map((line) => `- ${line}`).join('\n')}`);
}

function decisionsOf({ plan, record, task }: TaskContext): string[] {
  return plan.decisions
    .filter(({ affects }) => affects.length === 0 || affects.includes(task.id))
    .flatMap(({ question, answer = record.answers.find((one) => one.question === question)?.answer }) =>
      answer ? `${question} ${answer}` : [],
    );
}

/** Tenuto's own agent has a tool for this. */
function howToMessage({ activity }: TaskContext, runner = defaultRunner(activity)): string {
  if (!isProgram(runner)) return '';
  const tenuto = [process.execPath, join(DIST, 'cli', 'main.js')].map(shellWord).join(' ');
  return `To tell the other running agents of something that affects them, run: ${tenuto} plan message [--to <task>] "<text>"\nWith no text, it prints what they have told you.`;
}
