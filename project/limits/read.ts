import { join, resolve } from 'node:path';
import type { Hook } from '../../dsl/compiled-flow';
import { isProgram } from '../../dsl/programs';
import type { AgentSpec } from '../../protocol/step';
import { readClaudeSettings } from './claude-settings';
import { readCodexSettings } from './codex-settings';
import { Places, type Workplace } from './places';
import { parseRules, type ToolRule } from './rules';

export type LimitedAgent = Pick<AgentSpec, 'runner' | 'readOnly' | 'tools' | 'disallowedTools' | 'limits'>;

/** All that settings and its own file forbid one agent. */
export interface Limits {
  places: Places;
  deny: ToolRule[];
  ask: ToolRule[];
  /** In the mode `dontAsk`: the file that sets it, and all that the agent may do beyond looking. */
  only?: { file: string; allow: ToolRule[] };
  hooks: Hook[];
  /** The setting that makes it read-only. */
  readOnly?: string;
  /** That setting is only the mode in which the user likes Claude Code to start. */
  isStartingMode?: boolean;
  /** The limits that only Claude Code itself can apply. */
  others: string[];
}

/** Throws a `UsageError` for a limit that cannot be read. */
export function readLimits(agent: LimitedAgent, workplace: Workplace): Limits {
  const places = new Places(workplace);
  // It can do nothing that could be forbidden.
  if (agent.tools?.length === 0) return { places, deny: [], ask: [], hooks: [], others: [] };
  const claude = readClaudeSettings(places);
  const codex = agent.runner === 'codex' || !isProgram(agent.runner) ? readCodexSettings(places) : undefined;
  const own = { file: agent.limits?.file ?? "the agent's file", root: places.project };
  const folder = folderOf(own.file, places);
  const ownHooks = claude.areHooksOff ? [] : (agent.limits?.hooks ?? []).map((hook) => ({ ...hook, folder }));
  const dontAsk = agent.limits?.dontAsk ? own.file : claude.dontAsk;
  return {
    places,
    deny: [...parseRules(agent.disallowedTools ?? [], own), ...claude.deny, ...(codex?.deny ?? [])],
    ask: [...claude.ask, ...(codex?.ask ?? [])],
    only: dontAsk === undefined ? undefined : { file: dontAsk, allow: claude.allow },
    hooks: [...claude.hooks, ...ownHooks],
    readOnly: claude.plan
      ? `\`defaultMode: plan\` in ${claude.plan}`
      : codex?.readOnly && `the read-only mode in ${codex.readOnly}`,
    isStartingMode: claude.isPlanPersonal,
    others: claude.others,
  };
}

/** The folder whose `.claude` has this agent file. The user's own has none. */
function folderOf(file: string, places: Places): string | undefined {
  // Its path is shown from the working folder.
  const path = resolve(places.cwd, file);
  if (path.startsWith(join(places.config, '/'))) return undefined;
  return places.agentFolders.find((folder) => path.startsWith(join(folder, '.claude/'))) ?? places.project;
}
