import type { Plan } from '../dsl/plan';
import { whyUnreadable } from '../interpreter/journal/entry';
import { rewind, type RewindOptions } from '../interpreter/journal/rewind';
import { UsageError } from '../project/errors';
import { isOpen } from '../protocol/run';
import type { Engine } from './engine';
import type { RunHandle } from './run-handle';
import { type StartOptions, startRun } from './start';
import type { Workspace } from './workspace';

export interface ResumeOptions
  extends
    RewindOptions,
    Pick<StartOptions, 'params' | 'unattended' | 'fallback' | 'budgetUsd' | 'followed'> {}

/** Starts a run that has ended again, under the same id, with the journal of what it had finished. */
export async function resumeRun(
  engine: Engine,
  workspace: Workspace,
  handle: RunHandle,
  { from, skip, plan: edited, ...changes }: ResumeOptions & { plan?: Plan },
): Promise<RunHandle> {
  const { id, status } = await handle.status();
  if (isOpen(status)) throw new UsageError(`${id} has not ended. Watch it, or cancel it first`);
  const remains = await handle.remains();
  if (!remains) throw new UsageError(`${id} never began, so there is nothing to resume. Run the flow again`);

  const { input, ledger, journal } = remains;
  const unreadable = whyUnreadable(journal);
  if (unreadable) throw new UsageError(`${id} cannot be resumed: ${unreadable}`);
  const rewound = rewind(journal.entries, { from, skip });
  if ('problem' in rewound) throw new UsageError(rewound.problem);
  const isChanged = edited !== undefined || Object.keys(changes.params ?? {}).length > 0;
  if (rewound.redone.length === 0 && !isChanged && status !== 'cancelled') {
    const why = status === 'completed' ? 'has completed' : 'would end the same way';
    throw new UsageError(`${id} ${why}. Use --from to run a step again, or --flow to use an edited file`);
  }

  const { plan: pinned, setting, params: given, ...earlier } = input;
  const plan = edited ?? pinned;
  const stillTaken = Object.entries(given).filter(([name]) =>
    plan.params.some((param) => param.name === name),
  );
  const params = { ...Object.fromEntries(stillTaken), ...changes.params };
  const budgetUsd = changes.budgetUsd ?? Math.max(ledger.budgetUsd, plan.budgetUsd ?? 0);
  const options = {
    ...earlier,
    id,
    params,
    followed: changes.followed,
    unattended: changes.unattended,
    fallback: changes.fallback ?? earlier.fallback,
  };
  return startRun(engine, workspace.at(engine.folderOf(setting)), plan, options, {
    ledger: { ...ledger, budgetUsd },
    // What an earlier resume never reached is still finished work.
    journal: {
      ...journal,
      entries: [],
      earlier: [...rewound.entries, ...(from === undefined ? journal.earlier : [])],
    },
  });
}
