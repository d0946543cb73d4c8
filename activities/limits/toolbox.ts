import { join } from 'node:path';
import type Anthropic from '@anthropic-ai/sdk';
import type { Limits } from '../../project/limits/read';
import { type ToolRule, wholeRule } from '../../project/limits/rules';
import { WEB_TOOL_NAMES, webLimit } from '../../project/limits/web';
import type { AgentSpec } from '../../protocol/step';
import type { ActivityContext } from '../context';
import type { NamedToolbox, Toolbox } from '../tools/tool';
import { limitsOf, restricted } from './agent';
import { claudeName } from './calls';
import { LimitedCall } from './limited-call';
import { PathRules } from './paths';

const MOST_BRIEFED = 60;

/** The tools that `open` gives, within the agent's limits. */
export function limitedToolbox(
  activity: ActivityContext,
  agent: AgentSpec,
  open: (agent: AgentSpec) => NamedToolbox,
): Toolbox {
  const current = (): { limits: Limits; limited: AgentSpec; toolbox: NamedToolbox } => {
    const limits = limitsOf(activity, agent);
    const limited = restricted(agent, limits);
    return { limits, limited, toolbox: open(limited) };
  };
  return {
    briefing() {
      const { limits, toolbox } = current();
      const usual = toolbox.briefing();
      return usual && [usual, ...briefingOn(limits)].join('\n');
    },
    async definitions() {
      const { limits, toolbox } = current();
      return (await toolbox.definitions()).flatMap((tool) => offered(tool, limits));
    },
    // In a pool, this may be a worker that has none of the project's files.
    describe: (call) => open(agent).describe(call),
    run(call, spool) {
      const { limits, limited, toolbox } = current();
      const isFree =
        !limits.only && [limits.deny, limits.ask, limits.hooks].every(({ length }) => length === 0);
      return isFree
        ? toolbox.run(call, spool)
        : new LimitedCall(activity, limited, limits, call, spool).run(toolbox);
    },
  };
}

/** So that it spends no turns on finding them. */
function briefingOn({ deny, ask, only, places }: Limits): string[] {
  const shown = (rule: ToolRule): string => {
    const openings = new PathRules([rule], places).all.flatMap((one) => one.openings);
    const paths = openings.map(({ folder, pattern }) => join(places.copy(folder), pattern));
    return paths.length > 0 ? `${rule.text} (except ${paths.join(' and ')})` : rule.text;
  };
  const listed = (lead: string, rules: Limits['deny']): string[] => {
    const texts = [...new Set(rules.filter(({ specifier }) => specifier).map(shown))];
    const more = texts.length > MOST_BRIEFED ? ', and more' : '';
    return texts.length > 0 ? [`${lead}: ${texts.slice(0, MOST_BRIEFED).join(', ')}${more}`] : [];
  };
  return [
    ...listed('These rules forbid the commands and files that they match', deny),
    ...listed('These wait for leave from a person', ask),
    ...(only
      ? [
          `Beyond looking, you may do only this: ${only.allow.map(({ text }) => text).join(', ') || 'nothing'}`,
        ]
      : []),
  ];
}

function offered(tool: Anthropic.ToolUnion, limits: Limits): Anthropic.ToolUnion[] {
  if (!('name' in tool)) return [tool];
  const name = claudeName(tool.name);
  if (wholeRule(limits.deny, name)) return [];
  if (!WEB_TOOL_NAMES.includes(name)) return [tool];
  const { blocked, obstacle } = webLimit(limits, name);
  if (obstacle) return [];
  return [blocked.length > 0 ? ({ ...tool, blocked_domains: blocked } as Anthropic.ToolUnion) : tool];
}
