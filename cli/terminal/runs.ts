import { basename } from 'node:path';
import { printable, printableLine } from '../../display/printable';
import { ago, cost, statusWord, valueText } from '../../display/words';
import { type CompiledFlow, dollars, type QueuePosition, type Run, type RunSummary } from '../../index';
import { outline } from '../follow/outline';
import { statusLine, treeLines } from '../follow/tree';
import { failureLines } from './failure';
import { paragraphs, table, widthOf, wrapProse } from './layout';
import { colorsFor } from './output';
import { questionLines } from './question';
import { howToAnswer, howToSend, inColorOf } from './words';

const FAILURE_LINES = 10;

export type ListedRun = RunSummary & { queue?: QueuePosition };

export function runTable(runs: ListedRun[]): string {
  const colors = colorsFor(process.stdout);
  const rows = runs.map(({ id, startedAt, usage, project, queue, ...run }) => [
    printableLine(id),
    queue
      ? colors.dim(printableLine(`#${queue.place} in ${queue.name}`))
      : inColorOf(run.status, statusWord(run), colors),
    ago(startedAt),
    cost(usage.costUsd),
    printableLine(basename(project)),
  ]);
  const heading = ['RUN', 'STATUS', 'STARTED', 'COST', 'PROJECT'].map((name) => colors.dim(name));
  return table([heading, ...rows], widthOf(process.stdout));
}

/** `files` is what there is to say of the files that it changed, and `next` what to type. */
export function statusText(
  run: Run,
  flow: CompiledFlow | undefined,
  url: string | null,
  files: string[] = [],
  next: string[] = [],
): string {
  const colors = colorsFor(process.stdout);
  const width = widthOf(process.stdout);
  const { id, output, usage } = run;
  const tokens = `${usage.inputTokens} tokens in, ${usage.outputTokens} out, of a ${dollars(run.budgetUsd)} budget`;
  const sections = [
    [
      colors.bold(printableLine(id)),
      ...treeLines(flow ? outline(flow) : [], run, { colors, width, height: 200 }),
      statusLine(run, colors) + (usage.inputTokens > 0 ? colors.dim(` · ${tokens}`) : ''),
    ],
    run.decisions
      .slice(-10)
      .map(({ answers, reason }) => `◆ ${printableLine(`${JSON.stringify(answers)} ${reason}`)}`),
    files,
    ...run.questions.map((question) => [
      ...questionLines(question, { colors, width, contextLines: Infinity }),
      `  ${howToAnswer(id, question)}`,
    ]),
    (run.awaiting ?? []).map((name) => howToSend(id, name)),
    failureLines(run, { colors, width, height: FAILURE_LINES }),
    next.map((line) => colors.dim(line)),
    output && run.status !== 'failed' ? [wrapProse(printable(valueText(output)), width)] : [],
    url ? [colors.dim(url)] : [],
  ];
  return paragraphs(sections);
}
