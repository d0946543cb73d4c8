import { z } from 'zod';
import { detachSignal } from '../context';
import { describeEnd } from '../jobs/job';
import { agentVariables } from '../sandbox/variables';
import { Grants } from './grants';
import { abridgedFile } from './long-output';
import type { Tool } from './tool';

const DEFAULT_TIMEOUT_SECONDS = 600;

const input = z.object({
  command: z.string().refine((command) => !command.includes('\0'), 'A command cannot hold a NUL character'),
  timeout_seconds: z.number().min(0.1).max(86_400).optional().describe(`Default ${DEFAULT_TIMEOUT_SECONDS}`),
});

export const bash: Tool<z.infer<typeof input>> = {
  name: 'bash',
  description:
    'Run a command with bash. Each call is a new shell in the working folder, with no terminal or input. ' +
    'Whatever it leaves running is ended with it, so start a server and use it within one call.',
  input,
  readOnly: false,
  subject: ({ command }) => command,
  async run({ command, timeout_seconds = DEFAULT_TIMEOUT_SECONDS }, context) {
    const { activity, agent, sandbox, spool } = context;
    const grants = new Grants(agent);
    if (!grants.allowsCommand(command)) throw new Error(commandLimit(grants));
    const timeoutMs = timeout_seconds * 1000;
    const variables = agentVariables(activity, agent);
    const end = await sandbox.runShell(spool, { command, variables, timeoutMs }, detachSignal());
    const output = abridgedFile('stdout', context) + spool.tail('stderr', 4000);
    if (end.how === 'exited' && end.code === 0) return { content: output.trim() ? output : '(no output)' };
    const cause = await sandbox.explain(spool);
    return { content: `${output}\n[${describeEnd(end, timeoutMs)}]\n${cause}`.trim(), is_error: true };
  },
};

export function commandLimit({ commands }: Grants): string | undefined {
  return commands?.length
    ? `You may run only these commands, one to a call, with no pipes, redirection or substitution: ${commands.join(', ')}`
    : undefined;
}
