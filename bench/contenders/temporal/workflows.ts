import type Anthropic from '@anthropic-ai/sdk';
import { condition, defineQuery, defineSignal, proxyActivities, setHandler } from '@temporalio/workflow';
import { type Job, PROMPT } from '../../job';
import type * as activities from './activities';

const { runCommand, callTool, takeTurn } = proxyActivities<typeof activities>({
  startToCloseTimeout: '1 hour',
  heartbeatTimeout: '5s',
});

type JobOf<Kind> = Extract<Job, { kind: Kind }>;

export async function sequence({ commands }: JobOf<'sequence'>, cwd: string): Promise<void> {
  for (const command of commands) await runCommand(command, cwd);
}

export async function items({ count, limit }: JobOf<'items'>, cwd: string): Promise<string[]> {
  const outputs: string[] = [];
  let next = 0;
  async function work(): Promise<void> {
    for (let index = next++; index < count; index = next++)
      outputs[index] = await runCommand(`echo ${index + 1}`, cwd);
  }
  await Promise.all(Array.from({ length: limit }, work));
  return outputs;
}

export async function agents({ stages }: JobOf<'agents'>, cwd: string): Promise<void> {
  for (const length of stages) await Promise.all(Array.from({ length }, () => agent(cwd)));
}

export async function approval({ command }: JobOf<'approval'>, cwd: string): Promise<void> {
  let approved = false;
  setHandler(defineSignal('approve'), () => void (approved = true));
  setHandler(defineQuery('asked'), () => true);
  await condition(() => approved);
  await runCommand(command, cwd);
}

async function agent(cwd: string): Promise<void> {
  const messages: Anthropic.MessageParam[] = [{ role: 'user', content: PROMPT }];
  for (;;) {
    const content = await takeTurn(messages);
    const calls = content.filter((block) => block.type === 'tool_use');
    if (calls.length === 0) return;
    const results = calls.map(async (call) => ({
      type: 'tool_result' as const,
      tool_use_id: call.id,
      content: await callTool(call, cwd),
    }));
    messages.push({ role: 'assistant', content }, { role: 'user', content: await Promise.all(results) });
  }
}
