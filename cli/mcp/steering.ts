import { z } from 'zod';
import { type EventReceipt, type SteeringReceipt, UsageError } from '../../index';
import { RUN, type Toolbox } from './toolbox';

/** The agent and the logs are told that a model sent it. */
const by = 'an MCP client';

export function addSteeringTools(tools: Toolbox): void {
  tools.add('tell_agent', {
    description:
      "Passes the person's message to a running agent, which gets it before its next request and follows it. To talk with the agent themselves, the person runs `tenuto attach <run>` in a terminal.",
    input: {
      run: RUN,
      text: z.string(),
      step: z
        .string()
        .optional()
        .describe("A step's name, capture or id. Needed if several agents are running"),
      all: z.boolean().optional().describe('Tell every running agent, or all that `step` names'),
    },
    call: async ({ run, text, ...to }, tenuto) =>
      taken(await (await tenuto.find(run)).tell(text, { ...to, by })),
  });

  tools.add('send_event', {
    description:
      "Sends an event to a run, for a `@wait-for` step. A run's `awaiting` names the events that it waits for.",
    input: { run: RUN, name: z.string(), data: z.string().optional().describe('Text, or JSON') },
    call: async ({ run, name, data }, tenuto) => taken(await tenuto.send(run, name, data, { by })),
  });

  tools.add('pause_run', {
    description: 'Pauses a run: no new step or model request starts until unpause_run.',
    input: { run: RUN },
    call: async ({ run }, tenuto) => taken(await (await tenuto.find(run)).pause({ by })),
  });

  tools.add('unpause_run', {
    description: 'Lets a paused run go on. If the person paused it, do so only when they ask.',
    input: { run: RUN },
    call: async ({ run }, tenuto) => taken(await (await tenuto.find(run)).unpause({ by })),
  });
}

function taken(receipt: SteeringReceipt | EventReceipt): SteeringReceipt | EventReceipt {
  if (!receipt.taken) throw new UsageError(`not taken: ${receipt.reason}`);
  return receipt;
}
