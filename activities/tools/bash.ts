import { z } from 'zod';
import { detachSignal } from '../context';
import { describeEnd } from '../jobs/command';
import { runJob } from '../jobs/job';
import { scriptArgv } from '../jobs/script';
import { agentVariables } from './environment';
import type { Tool } from './tool';

const DEFAULT_TIMEOUT_SECONDS = 600;
const OUTPUT_BYTES = 30_000;

const input = z.object({
  command: z.string(),
  timeout_seconds: z.number().positive().optional().describe(`Default ${DEFAULT_TIMEOUT_SECONDS}`),
});

export const bash: Tool<z.infer<typeof input>> = {
  name: 'bash',
  description:
    'Run a command with bash. Each call is a new shell in the working folder, with no terminal or input.',
  input,
  readOnly: false,
  subject: ({ command }) => command,
  async run({ command, timeout_seconds = DEFAULT_TIMEOUT_SECONDS }, { place, persona, spool }) {
    const env = agentVariables(place, persona);
    const timeoutMs = timeout_seconds * 1000;
    const end = await runJob(
      spool,
      () => ({
        argv: scriptArgv(spool, env, `exec 2>&1; ${command}`),
        cwd: place.context.cwd,
        env,
        timeoutMs,
      }),
      detachSignal(),
    );
    const output = spool.tail('stdout', OUTPUT_BYTES) + spool.tail('stderr', OUTPUT_BYTES);
    if (end.how === 'exited' && end.code === 0) return { content: output.trim() ? output : '(no output)' };
    return { content: `${output}\n[${describeEnd(end, timeoutMs)}]`.trim(), is_error: true };
  },
};
