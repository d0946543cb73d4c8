import { setTimeout as sleep } from 'node:timers/promises';
import { reasonOf } from '../../display/excerpt';
import { nameWithItem } from '../../display/items';
import { printableLine } from '../../display/printable';
import { walk } from '../../dsl/walk';
import type { Run, RunHandle, RunSummary, StepRecord } from '../../index';
import { report } from '../terminal/output';
import { commandLine, howToAnswer, howToSend } from '../terminal/words';

const LOOK_MS = 500;

/** Cancels a run, and says meanwhile what its clean-up waits for. */
export async function cancelAndReport(handle: RunHandle, force?: boolean): Promise<Run> {
  const cancelled = handle.cancel({ force });
  const ended = cancelled.then(
    () => true,
    () => true,
  );
  const said = new Set<string>();
  while (!(await Promise.race([ended, sleep(LOOK_MS, false, { ref: false })]))) {
    // If the run cannot be read, `cancel` says why.
    const run = await handle.summary().catch(() => undefined);
    if (!run?.isCancelling) continue;
    for (const line of newsOf(run).filter((one) => !said.has(one))) {
      said.add(line);
      report(line);
    }
  }
  const run = await cancelled;
  for (const step of await failedCleanUp(run, handle))
    report(printableLine(`The clean-up step ${nameWithItem(step)} failed: ${reasonOf(step.error ?? '')}`));
  return run;
}

async function failedCleanUp({ steps }: Run, handle: RunHandle): Promise<StepRecord[]> {
  const failed = steps.filter(({ status }) => status === 'failed');
  const flow = failed.length > 0 ? await handle.plan() : undefined;
  const defers = flow ? [...walk(flow.body)].filter(({ kind }) => kind === 'defer') : [];
  const nodes = new Set(defers.flatMap((defer) => [...walk(defer)].map(({ id }) => id)));
  return failed.filter(({ node }) => nodes.has(node));
}

function newsOf({ id, questions, awaiting = [] }: RunSummary): string[] {
  return [
    `Waiting for the clean-up. To end the run without it: ${commandLine('cancel', '--force', id)}`,
    ...questions.map(
      (question) => `? ${printableLine(question.prompt || question.name)}  ${howToAnswer(id, question)}`,
    ),
    ...awaiting.map((name) => howToSend(id, name)),
  ];
}
