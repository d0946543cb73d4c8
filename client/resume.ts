import { relative } from 'node:path';
import type { CompiledFlow } from '../dsl/compiled-flow';
import { matchNodes } from '../dsl/match-nodes';
import { unchangedNodes } from '../dsl/unchanged-nodes';
import { type Entry, type JournalState, whyUnreadable } from '../interpreter/journal/entry';
import { resumedJournal } from '../interpreter/journal/resumed';
import type { RewindOptions } from '../interpreter/journal/rewind';
import { UsageError } from '../project/errors';
import type { Workspace } from '../project/workspace';
import type { ResumeState } from '../protocol/resume-state';
import type { EntryDetails } from '../record/carried';
import { resumeStateOf } from '../record/run-record';
import { keptShell } from '../storage/kept-shell';
import { withOwn } from './changed-variables';
import type { Engine } from './engine';
import type { RunHandle } from './run-handle';
import { type Description, firstRunIdOf } from './run-reader';
import { checkStart, type Resumed, type StartOptions, startRun } from './start';
import { hasClosed, summaryOf } from './summary';
import { endProcesses, terminate } from './terminate';

export interface ResumeOptions
  extends RewindOptions, Pick<StartOptions, 'params' | 'unattended' | 'fallback' | 'budgetUsd' | 'followed'> {
  /** With `from`, what the agents that run again have changed is not taken back. */
  keepFiles?: boolean;
  /** It gets the shell variables that it had, or those named, and not this client's. `.env` is read again either way. */
  ownVariables?: boolean | string[];
}

type Changes = ResumeOptions & { edited?: CompiledFlow };

export interface Restart {
  workspace: Workspace;
  flow: CompiledFlow;
  options: StartOptions;
  resumed: Resumed;
  /** The entries of `from`, and all after them. */
  again: Entry[];
  /** Each node's id in `flow`, by its id in the flow that ran. */
  moved: Map<string, string>;
  hasCleanedUp: boolean;
}

/** Called once it is known that the run can start again. What it throws stops the resume. */
export type BeforeResume = (
  engine: Engine,
  run: RunHandle,
  restart: Restart,
  options: ResumeOptions,
) => Promise<void>;

/** Starts a run that has ended again, under the same id, with the journal of what it had finished. */
export async function resumeRun(
  engine: Engine,
  workspace: Workspace,
  handle: RunHandle,
  changes: Changes,
  beforeResume?: BeforeResume,
): Promise<RunHandle> {
  const prepare = (info: Description): Promise<Restart> =>
    prepareRestart(engine, workspace, handle, info, changes);
  let info = await handle.reader.describe();
  // What it had under way runs again, so it must not be running still.
  if (info.status.name === 'TERMINATED') await endProcesses(engine, info);
  if (!hasClosed(info)) {
    if (!(await handle.reader.trouble(info)))
      throw new UsageError(`${handle.id} has not ended. Watch it, or cancel it first`);
    // A stuck run is ended only once it is known that it can start again.
    const trial = await prepare(info);
    checkStart(engine, trial.workspace, trial.flow, trial.options);
    await terminate(engine, info, 'It was stuck, and is resumed');
    const { runId } = info;
    info = await engine.call(({ workflow }) => workflow.getHandle(handle.id, runId).describe());
  }
  const restart = await prepare(info);
  checkStart(engine, restart.workspace, restart.flow, restart.options);
  if (restart.hasCleanedUp) engine.notice('A `defer` has cleaned up, so its block starts again.');
  await beforeResume?.(engine, handle, restart, changes);
  return startRun(engine, restart.workspace, restart.flow, restart.options, restart.resumed);
}

/** Throws if the run cannot be resumed with these changes. */
export async function prepareRestart(
  engine: Engine,
  workspace: Workspace,
  handle: RunHandle,
  info: Description,
  { from, skip, edited, ...changes }: Changes,
): Promise<Restart> {
  const { id, status } = summaryOf(info);
  const record = await handle.reader.record(info);
  if (!record) throw new UsageError(`${id} never began, so there is nothing to resume. Run the flow again`);

  const resumeState = resumeStateOf(record);
  const { input, ledger, journal } = resumeState;
  const unreadable = whyUnreadable(journal);
  if (unreadable) throw new UsageError(`${id} cannot be resumed: ${unreadable}`);
  const { plan: pinned, setting, params: given, ...earlier } = input;
  const flow = edited ?? pinned;
  const moved = matchNodes(pinned.body, flow.body);
  const unchanged = unchangedNodes(pinned, flow, Object.keys(changes.params ?? {}));
  const rewound = resumedJournal(journal, { from, skip }, moved, (node) => unchanged.has(node));
  if ('problem' in rewound) throw new UsageError(rewound.problem);
  const isChanged = edited !== undefined || Object.keys(changes.params ?? {}).length > 0;
  const wasCutShort =
    !record.end || status === 'cancelled' || journal.reads?.some(([, read]) => 'fatal' in read && read.fatal);
  if (rewound.redone.length === 0 && !isChanged && !wasCutShort) {
    const why = status === 'completed' ? 'has completed' : 'would end the same way';
    throw new UsageError(`${id} ${why}. Use --from to run a step again, or --flow to use an edited file`);
  }

  const stillTaken = Object.entries(given).filter(([name]) =>
    flow.params.some((param) => param.name === name),
  );
  const params = { ...Object.fromEntries(stillTaken), ...changes.params };
  const budgetUsd = changes.budgetUsd ?? Math.max(ledger.budgetUsd, flow.budgetUsd ?? 0);
  const options = {
    ...earlier,
    id,
    params,
    followed: changes.followed,
    unattended: changes.unattended,
    fallback: changes.fallback ?? earlier.fallback,
  };
  const resumed = {
    ledger: { ...ledger, budgetUsd },
    journal: rewound.journal,
    runId: info.runId,
    earlierSpools: spoolsOf(resumeState, firstRunIdOf(info)),
  };
  // A fork works outside its project.
  const isOutside = relative(setting.project, setting.cwd).startsWith('..') && !engine.deployment.pool;
  const wanted = !engine.onlySubmits && changes.ownVariables;
  const own = wanted ? keptShell(engine.home, { ...setting, spool: firstRunIdOf(info) }) : undefined;
  if (wanted && !own)
    throw new UsageError(`the variables of ${id} are gone. Use \`tenuto resume\` in a shell that has them`);
  const shell = own && Array.isArray(wanted) ? withOwn(workspace.environment.shell, own, wanted) : own;
  const at = workspace.at(engine.folderOf(setting), isOutside ? setting.project : undefined, shell);
  const hasCleanedUp = rewound.redone.some(({ effect }) => effect === 'cleanup');
  return { workspace: at, flow, options, resumed, again: rewound.again, moved, hasCleanedUp };
}

/** A resumed run of format 1 kept no such list, but its steps name theirs. */
function spoolsOf({ input, journal }: ResumeState<JournalState>, own: string): string[] {
  const ofSteps = journal.entries.flatMap(
    ({ details }) => (details as EntryDetails).record?.spool.split('/')[0] ?? [],
  );
  // The steps that a fork has kept name another run's.
  const { earlierSpools } = input.setting;
  return [...new Set(earlierSpools ? [...earlierSpools, own] : [own, ...ofSteps])];
}
