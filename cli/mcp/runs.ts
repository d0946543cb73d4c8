import type { ServerContext } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { digestOf, type RunDigest } from '../../display/digest';
import { renderDiagnostic } from '../../dsl';
import { type RunHandle, UsageError } from '../../index';
import { compileInput, FLOW } from './flows';
import { RUN, type Toolbox } from './toolbox';

const LOG_CHARACTERS = 20_000;

// Clients give up on a call after a minute.
const WAIT = z.number().min(0).max(45).describe('How long to wait for the run to end or to ask a question');

export function addRunTools(tools: Toolbox): void {
  // It takes no `fallback` and is never unattended: either would let the model pass a checkpoint.
  tools.add('start_run', {
    description:
      "Starts a flow in the background. Its Bash steps run as the user, with no sandbox unless they set sandbox=true, and its agents spend the user's money.",
    input: {
      ...FLOW,
      params: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional(),
      id: z.string().optional().describe('Names the run. If one with this id is open, no second one starts'),
      waitSeconds: WAIT.default(10),
    },
    async call({ params, id, waitSeconds, ...source }, tenuto, context) {
      const { compiled: flow, diagnostics } = compileInput(source, tenuto);
      if (!flow) throw new UsageError(diagnostics.map((one) => renderDiagnostic(one)).join('\n\n'));
      return settled(await tenuto.start(flow, { params, id }), waitSeconds, context);
    },
  });

  tools.add('get_run', {
    description: "A run's status, steps, values, open questions, cost and result. Long values are cut short.",
    input: { run: RUN, waitSeconds: WAIT.default(0) },
    readOnly: true,
    call: async ({ run, waitSeconds }, tenuto, context) =>
      settled(await tenuto.find(run), waitSeconds, context),
  });

  tools.add('list_runs', {
    description: "This project's runs, newest first.",
    input: {
      open: z.boolean().optional().describe('Only those that have not ended'),
      limit: z.int().min(1).max(100).default(20),
    },
    readOnly: true,
    call: (options, tenuto) => tenuto.list({ ...options, here: true }),
  });

  tools.add('read_logs', {
    description: `What a run's steps printed, said and did: the last ${LOG_CHARACTERS} characters.`,
    input: { run: RUN, step: z.string().optional().describe("A step's name, capture or id") },
    readOnly: true,
    async call({ run, step: wanted }, tenuto) {
      let [log, speaker] = ['', ''];
      for await (const { step, stream, text } of (await tenuto.find(run)).logs({ step: wanted })) {
        const heading = step.id === speaker ? '' : `\n[${step.name}]\n`;
        const entry = stream === 'tool' ? `\n> ${text}\n` : text;
        [log, speaker] = [(log + heading + entry).slice(-LOG_CHARACTERS), step.id];
      }
      return log.toWellFormed().trim() || 'Nothing has been logged.';
    },
  });

  tools.add('cancel_run', {
    description: 'Stops a run and its processes. The person can go on with it later, with `tenuto resume`.',
    input: { run: RUN },
    call: async ({ run }, tenuto) => digestOf(await (await tenuto.find(run)).cancel()),
  });
}

/** The run once it has ended or has a question, or else when the time is up. */
async function settled(handle: RunHandle, seconds: number, { mcpReq }: ServerContext): Promise<RunDigest> {
  const deadline = Date.now() + seconds * 1000;
  for await (const run of handle.watch({ signal: mcpReq.signal, unattended: true })) {
    if (run.status !== 'running' || run.paused) return digestOf(run);
    // A watch brings no new values while the run works.
    if (Date.now() >= deadline) return digestOf(await handle.status());
  }
  throw new UsageError(`the call was cancelled. ${handle.id} goes on`);
}
