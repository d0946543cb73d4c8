import { shortCommit } from './branches';
import { heldUpBy, type PlanRecord, taskIn } from './record';

// These are made from the record, so that no model can make a run sound better than it was.

export const PULL_REQUEST = 'pull-request.md';

/** Markdown: how many tasks are merged, what became of the others, and what waits for the person. */
export function progressReport(record: PlanRecord): string {
  const { plan, items } = record;
  const held = heldUpBy(record);
  const merged = plan.tasks.filter(({ id }) => taskIn(record, id).state === 'merged');
  const stuck = [...plan.tasks, ...record.rounds.slice(record.earlierRounds)].flatMap(({ id }) => {
    const { state, reason = '' } = taskIn(record, id);
    if (state === 'blocked') return `- ${id} is blocked: ${reason.split('\n', 1).join()}`;
    return held.has(id) ? `- ${id} waits for ${held.get(id)?.join(', ')}` : [];
  });
  const open = items
    .filter(({ closed }) => !closed)
    .map(({ number, task, text }) => `- #${number} ${task ? `(${task}) ` : ''}${text}`);
  return paragraphs(
    `${merged.length} of ${plan.tasks.length} tasks are merged.`,
    stuck.join('\n'),
    open.length > 0 && `For your eye:\n\n${open.join('\n')}`,
  );
}

/** The files that a run leaves for people, by name. */
export function reportsOf(record: PlanRecord, tip: string): Record<string, string> {
  return { 'summary.md': `${summaryOf(record)}\n`, [PULL_REQUEST]: `${pullRequestOf(record, tip)}\n` };
}

function summaryOf(record: PlanRecord): string {
  const notes = record.notes.map(({ kind, task, text }) => `- ${kind} (${task}): ${text}`);
  return paragraphs(
    `# ${record.plan.name}`,
    progressReport(record),
    '## Tasks',
    taskList(record),
    notes.length > 0 && `## Notes\n\n${notes.join('\n')}`,
  );
}

function pullRequestOf(record: PlanRecord, tip: string): string {
  const { plan, review } = record;
  const commands = new Set([
    ...plan.verify,
    ...plan.tasks.flatMap(({ id, verify }) => (taskIn(record, id).state === 'merged' ? verify : [])),
  ]);
  return paragraphs(
    `# ${review?.title.split('\n', 1).join() || plan.name}`,
    review?.description || plan.goal,
    '## Tasks',
    taskList(record),
    '## Checks',
    commands.size > 0
      ? `Each merge was verified before it landed:\n\n${[...commands].map((one) => `- \`${one}\``).join('\n')}`
      : 'The plan has no verify commands.',
    review?.commit === tip
      ? `An integration review of ${shortCommit(tip)} left ${review.findings.length} findings.`
      : 'No integration review has seen the last commit.',
    '## Status',
    progressReport(record),
  );
}

function taskList(record: PlanRecord): string {
  const lines = record.plan.tasks.map(({ id, title }) => {
    const { mergeCommit } = taskIn(record, id);
    return mergeCommit ? `- [x] ${id}: ${title} (${shortCommit(mergeCommit)})` : `- [ ] ${id}: ${title}`;
  });
  return lines.join('\n');
}

function paragraphs(...texts: (string | false)[]): string {
  return texts.filter(Boolean).join('\n\n');
}
