import { stripVTControlCharacters } from 'node:util';
import { envNamesIn } from '../../dsl/env-names';
import type { ActivityContext } from '../context';
import { type CommandInput, runCommand } from '../jobs/command';

const OUTPUT_CHARS = 6000;

export interface Check {
  command: string;
  passed: boolean;
  /** Its end. */
  output: string;
}

/** Runs a command that is no step of a flow, or waits for the job that runs it already. An agent may have written what it runs. */
export async function runCheck(
  activity: ActivityContext,
  command: string,
  options: Pick<CommandInput, 'context' | 'timeoutMs'>,
): Promise<{ check: Check; wasInterrupted: boolean }> {
  const script = `exec 2>&1\n${activity.unseal(command)}`;
  const env = envNamesIn(script);
  const {
    passed,
    output,
    error = '',
  } = await runCommand(activity.worker, { ...options, script, env, values: [], sandbox: true });
  const end = stripVTControlCharacters(`${output.slice(-OUTPUT_CHARS)}\n${error}`);
  return {
    check: { command, passed, output: end.trim().toWellFormed() },
    wasInterrupted: error.startsWith('interrupted'),
  };
}

export function describeCheck({ command, passed, output }: Check): string {
  return `\`${command}\` ${passed ? 'passed' : 'failed'}${output && `:\n${output}`}`;
}
