import {
  CancellationScope,
  defineQuery,
  setCurrentDetails,
  setHandler,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import type { CompiledFlow } from '../../dsl/compiled-flow';
import { previewed } from '../../interpreter/large-values';
import { jsonBytes } from '../../protocol/inline';
import {
  type Changes,
  CHANGES_QUERY,
  FLOW_QUERY,
  FORMAT_MARKER,
  MEMO_KEY,
  type Seen,
  STATUS_QUERY,
} from '../../protocol/names';
import type { ReadyInput } from '../../protocol/resume-state';
import type { Question, Run, RunSummary } from '../../protocol/run';
import { cut, mapStrings, oneLine, preview } from '../../protocol/text';
import { dollars } from '../../protocol/usage';
import type { RunView } from '../../record/view';
import { countPayload } from '../history-size';
import { until } from '../ordering';

const PREVIEW_CHARS = 1000;
/** Under the size at which a payload goes to the blob store, which the Temporal CLI cannot read. */
const STATUS_BYTES = 48_000;
const LISTED_IN_DETAILS = 20;

/** Keeps the queries, the memo and the Temporal UI's details in step with the view. */
export class Publisher {
  private published = -1;
  private memoKey = '';

  constructor(
    private readonly view: RunView,
    input: () => ReadyInput | undefined,
  ) {
    setHandler(defineQuery<Run>(STATUS_QUERY), () => shortened(view.snapshot()));
    setHandler(defineQuery<CompiledFlow | null>(FLOW_QUERY), () => input()?.plan ?? null);
    setHandler(defineQuery<Changes, [Seen]>(CHANGES_QUERY), (seen) =>
      view.changes(seen, input()?.setting.earlierSpools?.[0] ?? workflowInfo().firstExecutionRunId),
    );
    void CancellationScope.nonCancellable(async () => {
      for (;;) await until(() => this.published !== view.revision).then(() => this.publish());
    });
  }

  publish(more?: Record<string, unknown>): void {
    const { view } = this;
    this.published = view.revision;
    const summary = view.summary();
    setCurrentDetails(details(summary, view));
    const key = JSON.stringify([
      summary.status,
      [...view.questions.keys()],
      summary.usage.costUsd,
      summary.paused,
      summary.awaiting,
      summary.isCancelling,
      summary.waitsForDailyBudget,
    ]);
    if (key === this.memoKey) return;
    const memo = { [MEMO_KEY]: brief(summary), ...(!this.memoKey && { [FORMAT_MARKER]: true }), ...more };
    countPayload(memo);
    upsertMemo(memo);
    this.memoKey = key;
  }
}

export function brief<T extends RunSummary>(run: T): T {
  const short = <Part>(part: Part): Part => mapStrings(part, (text) => cut(previewed(text), PREVIEW_CHARS));
  const questions = run.questions.map((question): Question => ({
    ...short(question),
    context: cut(previewed(question.context), 200),
  }));
  return {
    ...run,
    output: preview(previewed(run.output), PREVIEW_CHARS),
    error: short(run.error),
    questions,
  };
}

/** For the `status` query and the workflow's result: long values cut, and only the latest of long lists. */
export function shortened(whole: Run): Run {
  const run = brief(whole);
  const vars = Object.entries(run.vars).map(
    ([name, value]) => [name, preview(previewed(value), PREVIEW_CHARS)] as const,
  );
  for (let keep = 256; ; keep = Math.floor(keep / 2)) {
    const short = {
      ...run,
      vars: Object.fromEntries(vars.slice(-keep)),
      steps: run.steps.slice(-keep),
      decisions: run.decisions.slice(-keep),
      deciding: run.deciding.slice(0, keep),
      questions: run.questions.slice(0, keep),
    };
    if (keep === 1 || jsonBytes(short) <= STATUS_BYTES) return short;
  }
}

function details(run: RunSummary, { steps, active }: RunView): string {
  const running = [...active].slice(0, LISTED_IN_DETAILS).map(({ name }) => plain(name));
  const questions = run.questions
    .slice(0, LISTED_IN_DETAILS)
    .map(
      ({ id, prompt, deadline }) =>
        `- **${plain(id)}** ${plain(prompt)}${deadline ? ` (until ${deadline})` : ''}`,
    );
  return [
    `**${run.status}**, ${steps.size - active.size} steps done, ${dollars(run.usage.costUsd)}`,
    run.paused && 'Paused. Waiting for the signal `unpause`.',
    run.isCancelling && 'Cancelled. Cleaning up.',
    run.awaiting &&
      `Waiting for the signal \`event\`, with the name ${run.awaiting.map(plain).join(' or ')}.`,
    run.waitsForDailyBudget && 'Waiting for the daily budget.',
    running.length > 0 && `Now: ${running.join(', ')}`,
    questions.length > 0 && `Waiting for the signal \`answer\`:\n\n${questions.join('\n')}`,
    run.error && `${plain(run.error.step)}: ${plain(run.error.message)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The UI renders Markdown, and a prompt can hold a model's output. */
function plain(text: string): string {
  return oneLine(previewed(text), 300).replace(/[\\`*_[\]<>&~|:@]/g, '\\$&');
}
