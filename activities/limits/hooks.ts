import type { Hook } from '../../dsl/compiled-flow';
import { cannotRun, isUnrunnableGuard } from '../../project/limits/enforceable';
import { canRun, isAdvisory, isHookFor, showHook } from '../../project/limits/hooks';
import type { Limits } from '../../project/limits/read';
import { parseRules } from '../../project/limits/rules';
import type { AgentSpec } from '../../protocol/step';
import { digest } from '../../storage/digest';
import type { Spool } from '../../storage/spool';
import { type ActivityContext, detachSignal, fatal } from '../context';
import { bashOf, describeEnd } from '../jobs/job';
import { realPath } from '../sandbox/paths';
import type { ConfinedJob } from '../sandbox/sandbox';
import { agentVariables } from '../sandbox/variables';
import { sandboxForHook } from './agent';
import { AsyncHooks } from './async-hooks';
import type { Call, Input } from './calls';
import type { Attempt } from './decide';
import { hookScript } from './hook-command';
import { type HookResult, MAX_NOTE_LENGTH, parseOutput, resultOf } from './hook-output';
import { tellUser } from './notice';

const DEFAULT_TIMEOUT_SECONDS = 600;
const MAX_OUTPUT_BYTES = 16 * 2 ** 20;
const BLOCKS = 2;
/** The shell's codes for a program that is not executable, or not there. */
const CANNOT_START = [126, 127];
/** Python, sh and uv exit with 2 for a missing script, which is not the hook's answer. */
const NO_SCRIPT = /can't open file .*No such file|cannot open .*: No such file|^error: failed to spawn/im;
const DID_NOT_START = /MODULE_NOT_FOUND|ModuleNotFoundError|^bwrap:/m;
const STOPPED_BY_SANDBOX = /read-only file system|operation not permitted/i;
/** The shell goes on after this, as when a hook's command cannot add to a log. */
const FAILED_REDIRECTION = /^hook: line \d+: .*: (read-only file system|operation not permitted)$/gim;

/** Runs the hooks of one tool call. Each is a job in the agent's sandbox, so a later attempt does not repeat it. */
export class Hooks {
  constructor(
    private readonly activity: ActivityContext,
    private readonly agent: AgentSpec,
    private readonly limits: Limits,
    private readonly spool: Spool,
  ) {}

  /** One after the other, since two formatters would race for a file. */
  async run(event: string, call: Call, attempt: Attempt, fields: Input): Promise<HookResult[]> {
    const { places } = this.limits;
    const fits = ({ handler, file }: Hook): boolean =>
      parseRules([handler.if ?? ''], { file, root: places.project }).every((rule) => attempt.mayMatch(rule));
    const matching = this.limits.hooks.filter(
      (hook) => hook.event === event && isHookFor(hook, call.tool) && fits(hook),
    );
    const guard = matching.find(isUnrunnableGuard);
    if (guard) throw fatal(`a limit cannot be kept: ${cannotRun(guard)}`);

    const stdin = JSON.stringify({
      session_id: this.activity.context.spool.replaceAll('/', '-'),
      transcript_path: '/dev/null',
      cwd: realPath(this.activity.context.cwd),
      permission_mode: this.agent.readOnly ? 'plan' : this.limits.only ? 'dontAsk' : 'default',
      hook_event_name: event,
      tool_name: call.tool,
      tool_input: call.input,
      ...fields,
    });
    const distinct = new Map(matching.filter(canRun).map((hook) => [keyOf(hook), hook]));
    const results: HookResult[] = [];
    const background = new AsyncHooks(this.activity);
    for (const [key, hook] of distinct) {
      const job = isAdvisory(hook)
        ? background.spool.part(`${digest(this.spool.name, 12)}-${event}-${key}`)
        : this.spool.part(`${event}-${key}`);
      const run = (): Promise<HookResult> => job.once(() => this.runOne(hook, job, stdin), detachSignal());
      if (isAdvisory(hook)) await background.start(async () => (await run()).note);
      else results.push(await run());
    }
    return [...results, ...background.takeNotes().map((note) => ({ note }))];
  }

  private async runOne(hook: Hook, job: Spool, stdin: string): Promise<HookResult> {
    const name = showHook(hook);
    const timeoutMs = (hook.handler.timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
    const sandbox = await sandboxForHook(this.activity, this.agent, hook);
    const end = await sandbox.run(job, () => ({ ...this.jobFor(hook), stdin, timeoutMs }), detachSignal());
    const isGuard = hook.event === 'PreToolUse' && !isAdvisory(hook);
    if (end.how !== 'exited') {
      const failure = `${name} gave no answer: ${describeEnd(end, timeoutMs)}`;
      await tellUser(this.activity, failure);
      return isGuard ? { objection: failure } : {};
    }

    const stderr = job.tail('stderr', MAX_NOTE_LENGTH).trim();
    const output = parseOutput(job.read('stdout', 0, MAX_OUTPUT_BYTES).toString());
    if (output?.continue === false)
      throw fatal(
        this.activity.mask(`${name} stopped the agent: ${output.stopReason ?? 'it gave no reason'}`),
      );
    if (output?.systemMessage) await tellUser(this.activity, output.systemMessage);
    const hasFailed = end.code !== 0 && !output && (end.code !== BLOCKS || NO_SCRIPT.test(stderr));
    if (!hasFailed) {
      if (/: (command )?not found$/m.test(stderr))
        await tellUser(this.activity, `${name} lacks a program: ${stderr}`);
      const result = resultOf(name, output, end.code === BLOCKS ? stderr : undefined);
      return isAdvisory(hook) ? { note: result.objection ?? result.note } : result;
    }

    const failure = `${name} failed with exit code ${end.code}: ${stderr}`;
    if (isGuard && couldNotRun(end.code, stderr))
      throw fatal(
        this.activity.mask(`a limit cannot be kept: ${failure}\n${await sandbox.explain(job)}`.trim()),
      );
    // As in Claude Code, a hook that ran and failed blocks nothing.
    await tellUser(this.activity, failure);
    return {};
  }

  private jobFor(hook: Hook): ConfinedJob {
    const { activity, agent } = this;
    const env = agentVariables(activity, agent);
    return {
      argv: [bashOf(env), '-c', hookScript(hook, this.limits.places), 'hook'],
      cwd: activity.context.cwd,
      env,
      maxOutputBytes: MAX_OUTPUT_BYTES,
    };
  }
}

function couldNotRun(code: number, stderr: string): boolean {
  const rest = stderr.replace(FAILED_REDIRECTION, '');
  return (
    CANNOT_START.includes(code) ||
    [NO_SCRIPT, DID_NOT_START, STOPPED_BY_SANDBOX].some((cause) => cause.test(rest))
  );
}

function keyOf(hook: Hook): string {
  const { command, args } = hook.handler;
  // One that nothing waits for must not take the place of one that can block.
  return digest(JSON.stringify([command, args]), 12) + (isAdvisory(hook) ? '-async' : '');
}
