import {
  CancellationScope,
  condition,
  defineQuery,
  setCurrentDetails,
  setHandler,
  upsertMemo,
} from '@temporalio/workflow';
import type { Plan } from '../../dsl/plan';
import { type Changes, CHANGES_QUERY, MEMO_KEY, PLAN_QUERY, STATUS_QUERY } from '../../protocol/names';
import type { Question, Run, RunSummary } from '../../protocol/run';
import { cut, mapStrings, oneLine, preview } from '../../protocol/text';
import { dollars } from '../../protocol/usage';
import type { RunView } from './view';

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
    plan: () => Plan | undefined,
  ) {
    setHandler(defineQuery<Run>(STATUS_QUERY), () => shortened(view.snapshot()));
    setHandler(defineQuery<Plan | null>(PLAN_QUERY), () => plan() ?? null);
    setHandler(defineQuery<Changes, [number]>(CHANGES_QUERY), (since) => ({
      revision: view.revision,
      run: view.snapshot(since),
      secrets: view.secrets,
    }));
    void CancellationScope.nonCancellable(async () => {
      // A condition is looked at once all else has settled, so a burst of changes is published once.
      for (;;) await condition(() => this.published !== view.revision).then(() => this.publish());
    });
  }

  publish(): void {
    const { view } = this;
    this.published = view.revision;
    const summary = view.summary();
    setCurrentDetails(details(summary, view));
    const key = JSON.stringify([summary.status, [...view.questions.keys()], summary.usage.costUsd]);
    if (key !== this.memoKey) upsertMemo({ [MEMO_KEY]: brief(summary) });
    this.memoKey = key;
  }
}

export function brief<T extends RunSummary>(run: T): T {
  const short = <Part>(part: Part): Part => mapStrings(part, (text) => cut(text, PREVIEW_CHARS));
  const questions = run.questions.map((question): Question => ({
    ...short(question),
    context: cut(question.context, 200),
  }));
  return { ...run, output: preview(run.output, PREVIEW_CHARS), error: short(run.error), questions };
}

/** For the `status` query and the workflow's result: long values cut, and only the latest of long lists. */
export function shortened(whole: Run): Run {
  const run = brief(whole);
  const vars = Object.entries(run.vars).map(
    ([name, value]) => [name, preview(value, PREVIEW_CHARS)] as const,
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
    if (keep === 1 || new TextEncoder().encode(JSON.stringify(short)).length <= STATUS_BYTES) return short;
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
    running.length > 0 && `Now: ${running.join(', ')}`,
    questions.length > 0 && `Waiting for the signal \`answer\`:\n\n${questions.join('\n')}`,
    run.error && `${plain(run.error.step)}: ${plain(run.error.message)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The UI renders Markdown, and a prompt can hold a model's output. */
function plain(text: string): string {
  return oneLine(text, 300).replace(/[\\`*_[\]<>&~|:@]/g, '\\$&');
}
