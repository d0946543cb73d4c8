import { z } from 'zod';
import { type Check, describeCheck } from '../../../activities/git/check';
import { patchForAgents } from '../../../activities/git/agent-patch';
import { workerOperation } from '../../operation';
import { shortCommit } from '../branches';
import { protectionOf } from '../protection';
import { addItem, type Evidence, type TaskRecord } from '../record';
import { runChecks, setUp } from './commands';
import { commitPermitted } from './commit';
import { TaskContext } from './context';

// The operations of a task's flow: commit, verify and judge.

const deviating = { deviation: z.string().default('none'), deviation_reason: z.string().default('') };

/** A project's own flow may give less than the bundled one, or only text. */
const reportSchema = z
  .preprocess(
    (report) => (typeof report === 'string' ? { summary: report } : (report ?? {})),
    z.object({
      summary: z.string().default(''),
      notes: z
        .array(z.object({ kind: z.enum(['learning', 'decision', 'convention']), text: z.string() }))
        .default([]),
      for_a_person: z.array(z.object({ file: z.string(), change: z.string() })).default([]),
      ...deviating,
    }),
  )
  .prefault({});

const verdictSchema = z.object({
  criteria: z.array(z.object({ number: z.number(), met: z.boolean(), reason: z.string().default('') })),
  ...deviating,
});

export const commit = workerOperation({ report: reportSchema }, async (activity, { report }) => {
  const context = await TaskContext.in(activity);
  const { id, title, fingerprint } = context.task;
  const subject = context.progress.fixes > 0 ? `Close the gaps in ${id}` : title;
  const made = await commitPermitted(context, `${subject}\n`);
  await context.note('committed', shortCommit(made), (task, record) => {
    Object.assign(task, { workedOn: fingerprint, gaps: [], summary: task.summary || report.summary });
    noteDeviation(task, report);
    for (const note of report.notes) {
      if (!record.notes.some(({ text }) => text === note.text)) record.notes.push({ task: id, ...note });
      if (note.kind === 'decision' && record.mode === 'autonomous')
        addItem(record, { kind: 'decision', task: id, text: note.text });
    }
    for (const { file, change } of report.for_a_person)
      addItem(record, {
        kind: 'review',
        task: id,
        file,
        text: `The agent asks for a change to ${file}: ${change}`,
      });
  });
  return { commit: made };
});

/** All that an evaluator goes by. None of it is the worker's own account. */
export const verify = workerOperation({}, async (activity) => {
  const context = await TaskContext.in(activity);
  const { plan, task, progress, worktree, record } = context;
  // A second attempt would commit what the commands have written so far.
  const head = await context.once('head', async () => {
    await setUp(context);
    return commitPermitted(context, `${task.title}\n`);
  });
  const results = await runChecks(context, [...plan.verify, ...task.verify, ...progress.alsoVerify]);
  const passing = results.filter(({ passed }) => passed);
  const tally =
    results.length > 0 ? `${passing.length} of ${results.length} commands passed` : 'it has no commands';
  await context.note('verified', tally, (one) => (one.checks = { commit: head, results }));
  const closed = [
    ...task.files,
    ...record.items.flatMap((item) => (item.task === task.id && item.file) || []),
  ];
  return {
    commit: head,
    passed: passing.length === results.length,
    results: results.map(describeCheck).join('\n\n') || '(The task has no verify commands.)',
    diff:
      patchForAgents(activity, await worktree.git.diff(await context.start(), head)) ||
      '(Nothing has changed.)',
    closed: [...new Set(closed.filter(protectionOf(plan)))].join(', ') || 'none',
  };
});

/** Makes evidence of the verdict and the commands' results. Fails if there are gaps and no fix is left. */
export const judge = workerOperation({ verdict: verdictSchema }, async (activity, { verdict }) => {
  const context = await TaskContext.in(activity);
  const { task, progress } = context;
  if (!progress.checks) throw new Error('`tenuto:judge` needs `tenuto:verify` before it');
  const { commit: judged, results: checks } = progress.checks;
  const criteria = task.criteria.map((criterion, index) => {
    const said = verdict.criteria.filter(({ number }) => number === index + 1);
    const { met = false, reason = 'the evaluator did not judge it' } =
      said.find((one) => !one.met) ?? said[0] ?? {};
    return { criterion, met, reason };
  });
  const gaps = gapsIn({ checks, criteria });
  const tally = `${criteria.filter(({ met }) => met).length} of ${criteria.length} criteria met at ${shortCommit(judged)}`;
  await context.note('evaluated', tally, (one) => {
    one.evidence = {
      commit: judged,
      fingerprint: task.fingerprint,
      passed: gaps.length === 0,
      checks,
      criteria,
    };
    noteDeviation(one, verdict);
  });
  if (gaps.length > 0) await demandFix(context, gaps);
  return { gaps };
});

export function gapsIn({ checks, criteria }: Pick<Evidence, 'checks' | 'criteria'>): string[] {
  return [
    ...criteria
      .filter(({ met }) => !met)
      .map(({ criterion, reason }) => `Not met: ${criterion}\n${reason}`.trim()),
    ...checks.filter(({ passed }) => !passed).map(describeCheck),
  ];
}

/** Throws, with the gaps, when the task has had all its fixes. */
export async function demandFix(context: TaskContext, gaps: string[], broken: Check[] = []): Promise<void> {
  const { maxFixes } = context.plan;
  const { fixes } = await context.note('gaps', gaps.map((gap) => gap.split('\n', 1)).join('; '), (task) => {
    const alsoVerify = [...task.alsoVerify, ...broken.map(({ command }) => command)];
    Object.assign(task, { gaps, alsoVerify, fixes: task.fixes + 1 });
  });
  if (fixes <= maxFixes) return;
  throw new Error(`${gaps.join('\n\n')}\n\nNo fix is left: \`max_fixes\` is ${maxFixes}.`);
}

function noteDeviation(task: TaskRecord, said: { deviation: string; deviation_reason: string }): void {
  if (said.deviation === 'major') task.deviation = said.deviation_reason || 'no reason was given';
}
