import type { Variables } from '../../project/variables';
import type { Spool } from '../../storage/spool';
import type { Sandbox } from '../sandbox/sandbox';

const LIMIT_BYTES = 200_000;
const TIMEOUT_MS = 5 * 60_000;
/** Without git, outside a repository, or before its first commit, there is simply no output. */
const COMMAND = `unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR
look() { git --no-optional-locks -c core.fsmonitor=false -c core.quotePath=false "$@" 2> /dev/null; }
{ look status --short; look diff --no-ext-diff --no-textconv --no-color HEAD; } | head -c ${LIMIT_BYTES}`;

/**
 * For a reviewer's prompt. Most programs can be kept read-only only by taking away their shell, and so git. Git runs
 * in the sandbox, since it starts the filters that the changes themselves may name.
 */
export async function changesIn(
  sandbox: Sandbox,
  spool: Spool,
  variables: Variables,
  signal: AbortSignal,
): Promise<string> {
  await sandbox.runShell(spool, { command: COMMAND, variables, timeoutMs: TIMEOUT_MS }, signal);
  const bytes = spool.read('stdout', 0, LIMIT_BYTES);
  const changes = `${bytes.toString()}${bytes.length === LIMIT_BYTES ? '\n(cut here)\n' : ''}`;
  return changes && `\n\n<uncommitted_changes>\n${changes}</uncommitted_changes>`;
}
