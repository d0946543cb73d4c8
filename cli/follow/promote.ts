import { printableLine } from '../../display/printable';
import { type RunHandle, type Tenuto, TenutoError } from '../../index';
import { promoteAgent, type PromotedAgent, temporaryAgents } from '../../project/agents/promote';
import { listAgentFiles } from '../../project/agents/read';
import { report } from '../terminal/output';
import { Screen } from '../terminal/screen';

const QUESTION = '? Keep a temporary agent in .claude/agents/, for other flows to use?';
const NOTHING = 'No';

/** At a run's end, offers to keep its temporary agents as files. Off a terminal it does nothing. */
export async function offerPromotion(handle: RunHandle, { workspace }: Tenuto): Promise<void> {
  if (!Screen.canAsk()) return;
  const flow = await handle.plan();
  const files = new Set(listAgentFiles(workspace.cwd, workspace.variables).map(({ name }) => name));
  let offered = [...temporaryAgents(flow)]
    .filter(([name, { runner }]) => !runner && !files.has(name))
    .map(([, { name }]) => name);
  try {
    while (offered.length > 0) {
      const choice = await Screen.choose(QUESTION, [NOTHING, ...offered]);
      if (choice === undefined || choice === NOTHING) return;
      offered = offered.filter((name) => name !== choice);
      report(promotionLines(promoteAgent(workspace, flow, choice)).join('\n'));
    }
  } catch (error) {
    // The run's own result decides the exit code.
    if (!(error instanceof TenutoError)) throw error;
    report(printableLine(error.message));
  }
}

export function promotionLines({ name, file, status, warnings }: PromotedAgent): string[] {
  const lines =
    status === 'skipped'
      ? [`${file} exists already, with other content. --force replaces it.`]
      : [`Kept ${name} as ${file}. In a flow: ${name}:"your task"`, ...warnings];
  return lines.map(printableLine);
}
