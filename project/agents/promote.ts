import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Agent, CompiledFlow } from '../../dsl/compiled-flow';
import { showReference, showTemplate } from '../../dsl/show';
import { PACKAGE_ROOT } from '../../storage/package';
import { UsageError } from '../errors';
import { hookSettings } from '../limits/hooks';
import type { Workspace } from '../workspace';
import { saveAgent, type SavedAgent, type SaveOptions } from './files';

/** An agent file is read-only when it lists only these. They are spelled as Claude Code spells them. */
const LOOKING_TOOLS = ['Read', 'Glob', 'Grep', 'WebSearch', 'WebFetch', 'AskUserQuestion'];

export interface PromotedAgent extends SavedAgent {
  /** Where the file does not do just what the temporary agent did. */
  warnings: string[];
}

/** Those that a compiled flow defines and uses, by their names without the `$`. */
export function temporaryAgents(flow: CompiledFlow | undefined): Map<string, Agent> {
  const agents = Object.values(flow?.agents ?? {}).filter(({ origin }) => origin === 'temporary');
  const byName = new Map<string, Agent>();
  for (const agent of agents) if (!byName.has(agent.name.slice(1))) byName.set(agent.name.slice(1), agent);
  return byName;
}

/** Writes a temporary agent as an agent file. `wanted` may be left out when the compiled flow has only one. */
export function promoteAgent(
  workspace: Workspace,
  flow: CompiledFlow | undefined,
  wanted: string | undefined,
  options: SaveOptions = {},
): PromotedAgent {
  const agents = temporaryAgents(flow);
  const names = [...agents.keys()];
  if (!flow || names.length === 0) throw new UsageError('that run has no temporary agent');
  const name = wanted?.replace(/^\$/, '') ?? (names.length === 1 ? names[0] : undefined);
  if (name === undefined) throw new UsageError(`say which temporary agent to keep: ${names.join(', ')}`);
  const agent = agents.get(name);
  if (!agent)
    throw new UsageError(`that run has no temporary agent \`${name}\`. It has: ${names.join(', ')}`);
  if (agent.runner)
    throw new UsageError(`\`${name}\` runs on ${agent.runner}, which an agent file cannot say`);
  const saved = saveAgent(workspace, `${name}.md`, fileOf(name, agent, flow), options);
  return { ...saved, warnings: warningsAbout(agent) };
}

function fileOf(name: string, agent: Agent, flow: CompiledFlow): string {
  const instructions = showTemplate(agent.instructions).trim();
  const tools = agent.readOnly ? (agent.tools?.filter(onlyLooks) ?? LOOKING_TOOLS) : agent.tools;
  const frontMatter = {
    name,
    description: /^.{1,160}?(\.(?=\s)|$)/m.exec(instructions)?.[0] ?? `From the flow ${flow.name}`,
    tools: tools?.length ? tools.join(', ') : tools,
    disallowedTools: agent.disallowedTools?.join(', '),
    permissionMode: agent.limits?.dontAsk && 'dontAsk',
    maxTurns: agent.limits?.maxTurns,
    isolation: agent.limits?.isolation && 'worktree',
    hooks: agent.limits?.hooks && hookSettings(agent.limits.hooks),
    skills: agent.skills,
    model: agent.model,
  };
  // Every agent file starts from `general-purpose`, so any other base is spelled out.
  const base =
    agent.base !== 'general-purpose' &&
    readFileSync(join(PACKAGE_ROOT, 'library', 'agents', `${agent.base}.md`), 'utf8').trim();
  return `---\n${stringify(frontMatter, { lineWidth: 0 })}---\n\n${[base, instructions].filter(Boolean).join('\n\n')}\n`;
}

function warningsAbout({ instructions, readOnly, tools }: Agent): string[] {
  const values = new Set(instructions.filter((part) => typeof part !== 'string').map(showReference));
  const lost = readOnly
    ? (tools?.filter((tool) => !onlyLooks(tool)).join(', ') ?? 'the shell or MCP tools')
    : '';
  return [
    values.size > 0 && `An agent file takes no values, so edit it where it says ${[...values].join(', ')}.`,
    lost && `To stay read-only, it does not get ${lost}.`,
  ].filter((warning): warning is string => Boolean(warning));
}

function onlyLooks(tool: string): boolean {
  const folded = (name: string): string => name.replaceAll('_', '').toLowerCase();
  return [...LOOKING_TOOLS, 'ask_human'].map(folded).includes(folded(tool));
}
