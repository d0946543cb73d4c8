import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { printable } from '../../display/printable';
import { type ResumeOptions, type Run, type RunHandle, type Tenuto, TenutoError } from '../../index';
import { compileAndReport } from '../compile';
import { printLogs } from '../terminal/logs';
import { report } from '../terminal/output';
import { Screen } from '../terminal/screen';
import { chooseVariables } from './variables';

type Action = (tenuto: Tenuto, handle: RunHandle, run: Run) => Promise<RunHandle | undefined>;

const QUIT = 'Quit';
const USE_EDITED = 'Use the edited flow';
const KEEP_OLD = 'Keep the old flow';

const ACTIONS = new Map<string, Action>([
  ['Retry from the failure', (tenuto, { id }) => resume(tenuto, id)],
  ['Edit the flow, then retry', editAndResume],
  ['Skip the failed step', (tenuto, { id }) => resume(tenuto, id, { skip: true })],
  ['Logs of the failed step', showLogs],
]);

/** With its title and `Quit`. */
export function menuHeight(): number {
  return ACTIONS.size + 2;
}

/** Asks what to do about a failed run. Returns the resumed run, or nothing if the person quits. */
export async function offerRecovery(
  tenuto: Tenuto,
  handle: RunHandle,
  run: Run,
): Promise<RunHandle | undefined> {
  for (;;) {
    const choice = await Screen.choose('? What now?', [...ACTIONS.keys(), QUIT], QUIT);
    const action = ACTIONS.get(choice ?? QUIT);
    if (!action) return undefined;
    try {
      const resumed = await action(tenuto, handle, run);
      if (resumed) return resumed;
    } catch (error) {
      if (!(error instanceof TenutoError)) throw error;
      report(printable(error.message));
    }
  }
}

/** The flow may have been mended in another window meanwhile. */
async function resume(tenuto: Tenuto, id: string, options?: ResumeOptions): Promise<RunHandle | undefined> {
  const edited = await tenuto.editedFlow(id);
  if (!edited) return restart(tenuto, id, options);
  const choice = await Screen.choose(
    `? ${printable(edited.file)} has changed.`,
    [USE_EDITED, KEEP_OLD],
    USE_EDITED,
  );
  if (choice !== USE_EDITED) return choice === KEEP_OLD ? restart(tenuto, id, options) : undefined;
  if ('problem' in edited) throw new TenutoError(edited.problem);
  return restart(tenuto, id, { ...options, flow: edited.flow });
}

async function editAndResume(tenuto: Tenuto, handle: RunHandle): Promise<RunHandle | undefined> {
  const input = (await handle.resumeState())?.input;
  const file = input && resolve(input.setting.cwd, input.plan.file);
  if (!file || !existsSync(file)) throw new TenutoError('the file of this flow is not there to edit');
  // The variable may hold arguments, as in `code --wait`. The file's name stays text.
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const { status } = spawnSync('/bin/sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit' });
  const flow = status === 0 ? compileAndReport(file, tenuto.workspace.at(input.setting.cwd)) : undefined;
  return flow && restart(tenuto, handle.id, { flow });
}

/** The run may have been started in another shell. */
async function restart(
  tenuto: Tenuto,
  id: string,
  options: Parameters<Tenuto['resume']>[1],
): Promise<RunHandle | undefined> {
  const variables = await chooseVariables(tenuto, id);
  return variables && tenuto.resume(id, { ...options, ...variables });
}

async function showLogs(_tenuto: Tenuto, handle: RunHandle, { steps, error }: Run): Promise<undefined> {
  const last = steps.findLast(({ status }) => status === 'failed');
  await printLogs(handle.logs(error?.items ? { failed: true } : { step: last?.id }));
}
