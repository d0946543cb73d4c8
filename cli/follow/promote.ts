import { type RunHandle, type Tenuto, TenutoError } from '../../client';
import { promoteAgent, type PromotedAgent, temporaryAgents } from '../../client/agents';
import { listAgentFiles } from '../../client/flows';
import { printableLine } from '../terminal/printable';
import { Screen } from '../terminal/screen';

const NOTHING = 'No';

/** At a run's end, offers to keep its temporary agents as files. Off a terminal it does nothing. */
export async function offerPromotion(handle: RunHandle, { workspace }: Tenuto): Promise<void> {
  if (!Screen.canAsk()) return;
  const plan = await handle.plan();
  const files = new Set(listAgentFiles(workspace.cwd).map(({ name }) => name));
  let offered = [...temporaryAgents(plan)]
    .filter(([name, { runner }]) => !runner && !files.has(name))
    .map(([, { name }]) => name);
  if (offered.length === 0) return;

  const screen = new Screen(true);
  const leaving = new AbortController();
  if (screen.keyboard) screen.keyboard.onInterrupt = () => leaving.abort();
  try {
    while (offered.length > 0) {
      const title = '? Keep a temporary agent in .claude/agents/, for other flows to use?';
      const choice = await screen.keyboard?.select(title, [NOTHING, ...offered], leaving);
      if (choice === undefined || choice === NOTHING) return;
      offered = offered.filter((name) => name !== choice);
      screen.keep(promotionLines(promoteAgent(workspace, plan, choice)));
    }
  } catch (error) {
    // The run's own result decides the exit code.
    if (!(error instanceof TenutoError)) throw error;
    screen.keep([printableLine(error.message)]);
  } finally {
    screen.close();
  }
}

export function promotionLines({ name, file, status, warnings }: PromotedAgent): string[] {
  const lines =
    status === 'skipped'
      ? [`${file} exists already, with other content. --force replaces it.`]
      : [`Kept ${name} as ${file}. In a flow: ${name}:"your task"`, ...warnings];
  return lines.map(printableLine);
}
