import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Variables } from '../../project/variables';
import { shellWord } from '../../protocol/shell';
import type { PartContext } from '../../protocol/step';
import type { Spool } from '../../storage/spool';
import { ActivityContext, detachSignal, type WorkerContext } from '../context';
import { realPath } from '../sandbox/paths';
import { type ConfinedJob, Sandbox } from '../sandbox/sandbox';
import { hiddenTestSettings } from '../sandbox/test-settings';
import { bashOf, describeEnd, type Job, runJob } from './job';
import { sandboxedStepVariables, stepVariables } from './step-variables';

const OUTPUT_LIMIT_BYTES = 32 * 1024 * 1024;
const STDERR_LIMIT_BYTES = 64 * 1024;

// The script and its values go by file, since an argument is limited to 128 KB. The file of values is
// emptied once read, because it may hold secrets.
const LOADER =
  'if [ -e "$1/values" ]; then . "$1/values"; : > "$1/values"; fi; __tenuto_script=$(< "$1/script"); shift; eval "$__tenuto_script"';

export interface CommandInput {
  context: PartContext;
  script: string;
  values: string[];
  stdin?: string;
  cwd?: string;
  env?: string[];
  timeoutMs?: number;
  /** It runs within the bounds of an agent's commands. */
  sandbox?: boolean;
}

export interface CommandResult {
  passed: boolean;
  output: string;
  error?: string;
}

/** A `Bash` step. A command that fails is a result, not a failed activity, so Temporal never repeats it. */
export async function runCommand(
  worker: WorkerContext,
  { context, script, env: named, timeoutMs, sandbox: isSandboxed, ...sealed }: CommandInput,
): Promise<CommandResult> {
  const activity = new ActivityContext(worker, context);
  const spool = activity.partOf(context);
  const { values, stdin, cwd = '.' } = activity.unseal(sealed);
  const { env, withheld } = (isSandboxed ? sandboxedStepVariables : stepVariables)(activity, named);
  const describe = (): Job => ({
    argv: scriptArgv(spool, env, script, values),
    cwd: resolve(context.cwd, cwd),
    env,
    stdin,
    timeoutMs,
    maxOutputBytes: OUTPUT_LIMIT_BYTES + 1,
  });
  // A sandbox hides the rest of the spool.
  const confined = (): ConfinedJob => ({
    ...describe(),
    rules: [
      { path: realPath(spool.file('script')), access: 'read' },
      { path: realPath(spool.file('values')), access: 'write' },
    ],
  });
  const sandbox = isSandboxed ? await Sandbox.open(activity, false) : undefined;
  const end = await (sandbox
    ? sandbox.run(spool, confined, detachSignal())
    : runJob(spool, describe, detachSignal()));

  if (end.how === 'output-lost') return { passed: false, output: '', error: describeEnd(end) };
  const stdout = spool.read('stdout', 0, OUTPUT_LIMIT_BYTES + 1);
  if (stdout.length > OUTPUT_LIMIT_BYTES)
    return {
      passed: false,
      output: '',
      error: describeEnd({ how: 'over-limit', bytes: OUTPUT_LIMIT_BYTES }),
    };
  const output = stdout.toString().replace(/\n$/, '');
  if (end.how === 'exited' && end.code === 0) return activity.mask({ passed: true, output });
  const cause = [
    `${describeEnd(end, timeoutMs)}\n${stderrOf(spool)}`.trim(),
    await sandbox?.explain(spool),
    sandbox && hiddenTestSettings(sandbox.policy, resolve(context.cwd, cwd)),
  ];
  return activity.mask({ passed: false, output, error: cause.filter(Boolean).join('\n') + withheld });
}

function stderrOf(spool: Spool): string {
  const isCut = spool.read('stderr', STDERR_LIMIT_BYTES, 1).length > 0;
  return `${isCut ? '(the start of stderr is in `tenuto logs`)\n' : ''}${spool.tail('stderr', STDERR_LIMIT_BYTES)}`;
}

/** The arguments that run `script` with each of `values` in the shell variable `__tenuto_<index>`. */
function scriptArgv(spool: Spool, env: Variables, script: string, values: string[] = []): string[] {
  const assignments = values.map((value, index) => `__tenuto_${index}=${shellWord(value)}\n`);
  if (values.length > 0) writeFileSync(spool.file('values'), assignments.join(''), { mode: 0o600 });
  writeFileSync(spool.file('script'), script);
  return [bashOf(env), '-c', LOADER, 'bash', realPath(spool.path)];
}
