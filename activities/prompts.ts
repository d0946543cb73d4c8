import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentSpec } from '../protocol/step';
import { escapeTags } from '../protocol/tags';
import { PACKAGE_ROOT } from '../storage/package';
import type { ActivityContext } from './context';
import { openingSkills, standingInstructions } from './instructions';

const NO_TOOLS = 'You have no tools, so reply from what this conversation holds.';

export function libraryPrompt(name: string): string {
  return readFileSync(join(PACKAGE_ROOT, 'library', 'agents', `${name}.md`), 'utf8').trim();
}

/** Who the agent is and how a step works. It holds under every runner. */
export function rolePrompt({ base, instructions, tools }: AgentSpec): string {
  if (base === 'judge') return libraryPrompt(base);
  const hasNoTools = tools?.length === 0;
  // That prompt has the agent read, run and change things. One that only answers has a role of its own.
  const skipsBase = hasNoTools && base === 'general-purpose';
  return [
    !skipsBase && libraryPrompt(base),
    escapeTags(instructions),
    hasNoTools && NO_TOOLS,
    libraryPrompt('step'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** For Tenuto's own agent. It is made once, when a conversation starts. */
export async function systemPrompt(
  activity: ActivityContext,
  agent: AgentSpec,
  briefing: string,
): Promise<string> {
  const background =
    agent.base === 'judge'
      ? []
      : [await standingInstructions(activity, agent), await openingSkills(activity, agent), briefing];
  return activity.unseal([rolePrompt(agent), ...background].filter(Boolean).join('\n\n'));
}
