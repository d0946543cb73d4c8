import { Context } from '@temporalio/activity';
import { isProgram } from '../../dsl/programs';
import { isPool } from '../../protocol/pool';
import type { ToolCall, Turn, TurnRequest } from '../../protocol/step';
import { ActivityContext } from '../context';
import type { WorkerWithFeatures } from '../features';
import { limitsOf } from '../limits/agent';
import { Conversation } from '../models/conversation';
import { isInterrupted } from '../steering/interruption';
import { callTool } from './call-tool';
import { glob } from './glob';
import { grep } from './grep';
import { read } from './read';

const READS = [read, glob, grep].map(({ name }) => name);
/** A cancelled turn is waited for, and its cost is counted only once it returns. */
const PATIENCE_MS = 1000;

/**
 * The turn, with the outputs of the reads that its calls begin with. That spares each a round trip to the server.
 * Whatever has no output by the time that this returns is an activity, which finds the same spool.
 */
export async function withFirstReads(
  worker: WorkerWithFeatures,
  request: TurnRequest,
  turn: Turn,
): Promise<Turn> {
  if (turn.next !== 'tools' || isProgram(request.persona.runner)) return turn;
  const calls = [...turn.calls];
  const reading = async (): Promise<void> => {
    const count = await countReads(worker, request, turn.conversation);
    const { context, persona } = request;
    const call = async (described: ToolCall, index: number): Promise<void> => {
      const { summary } = described;
      const part = context.part + 1 + index;
      const input = {
        context: { ...context, part },
        persona,
        conversation: turn.conversation,
        index,
        summary,
      };
      calls[index] = { ...described, blob: await callTool(worker, input) };
    };
    await Promise.allSettled(turn.calls.slice(0, count).map(call));
  };
  await new Promise<unknown>((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS);
    void reading()
      .then(resolve, resolve)
      .finally(() => clearTimeout(timer));
  });
  return { ...turn, calls: [...calls] };
}

async function countReads(
  worker: WorkerWithFeatures,
  { context, persona }: TurnRequest,
  conversation: string,
): Promise<number> {
  const all = await Conversation.lastCalls(worker.home.blobs, conversation);
  const count = [...all, undefined].findIndex((call) => !call || !READS.includes(call.name));
  // In a pool, this may be a worker that has none of the project's files.
  if (count === 0 || isPool(Context.current().info.taskQueue)) return 0;
  const activity = new ActivityContext(worker, context);
  // These would run a command, or wait for a person.
  const { hooks, ask } = limitsOf(activity, persona);
  return hooks.length + ask.length > 0 || isInterrupted(activity.partOf(context)) ? 0 : count;
}
