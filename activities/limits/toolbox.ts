import { join } from 'node:path';
import type Anthropic from '@anthropic-ai/sdk';
import type { Limits } from '../../project/limits/read';
import { type ToolRule, wholeRule } from '../../project/limits/rules';
import { WEB_TOOL_NAMES, webLimit } from '../../project/limits/web';
import type { AgentSpec } from '../../protocol/step';
import type { Spool } from '../../storage/spool';
import { type ActivityContext, detachSignal } from '../context';
import type { ToolOutput } from '../models/conversation';
import { realPath } from '../sandbox/paths';
import { scratchOf } from '../sandbox/sandbox';
import type { Toolbox } from '../tools/tool';
import { limitsOf, restricted } from './agent';
import { askPerson } from './ask';
import {
  asClaudeCall,
  asClaudeResponse,
  type Call,
  claudeName,
  ownInput,
  responseText,
  textOf,
  withNotes,
} from './calls';
import { Attempt } from './decide';
import { type HookResult, Hooks } from './hooks';
import { PathRules } from './paths';

const NO_WAY_ROUND = 'Do not look for a way round. If the task needs this, say so in your reply.';
const HEED_THE_HOOK =
  'If it says what to do instead, do that. Otherwise leave this undone, and say so in your reply.';
const MOST_BRIEFED = 60;

/** What the rules, the hooks and a person made of a call. */
interface Clearance {
  refusal?: string;
  /** A hook's reason is often advice, such as to use another program. */
  isByHook?: boolean;
  /** The call as a hook changed it. */
  changed?: Call;
  notes: string[];
}

/** The tools that `open` gives, within the agent's limits. */
export function limitedToolbox(
  activity: ActivityContext,
  agent: AgentSpec,
  open: (agent: AgentSpec) => Toolbox,
): Toolbox {
  const current = (): { limits: Limits; limited: AgentSpec; toolbox: Toolbox } => {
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

class LimitedCall {
  private readonly hooks: Hooks;
  private readonly cwd: string;

  constructor(
    private readonly activity: ActivityContext,
    agent: AgentSpec,
    private readonly limits: Limits,
    private readonly given: Anthropic.ToolUseBlockParam,
    private readonly spool: Spool,
  ) {
    this.hooks = new Hooks(activity, agent, limits, spool);
    this.cwd = realPath(activity.context.cwd);
  }

  async run(toolbox: Toolbox): Promise<ToolOutput> {
    const { given, spool } = this;
    const asked = this.asClaudeCall(given.input);
    // A call that has started must not be judged again by a later attempt, on files that it has changed.
    const { refusal, isByHook, changed, notes } = await spool
      .part('clearance')
      .once(() => this.clear(asked), detachSignal());
    if (refusal) {
      spool.append('stderr', `${refusal}\n`);
      return withNotes(
        { content: `${refusal}\n${isByHook ? HEED_THE_HOOK : NO_WAY_ROUND}`, is_error: true },
        notes,
      );
    }
    const call = changed ?? asked;
    const output = await toolbox.run(changed ? { ...given, input: ownInput(changed) } : given, spool);
    const results = await (output.is_error
      ? this.runHooks('PostToolUseFailure', call, { error: textOf(output) })
      : this.runHooks('PostToolUse', call, { tool_response: asClaudeResponse(call, output) }));
    const response = results.findLast((result) => result.response !== undefined)?.response;
    const remarks = results.flatMap(({ objection, note }) => [
      objection && `After this call, ${objection}`,
      note,
    ]);
    return withNotes(
      response === undefined ? output : { ...output, content: responseText(response) || '(no output)' },
      [...notes, ...remarks.filter((remark): remark is string => Boolean(remark))],
    );
  }

  /** No hook can allow what a rule forbids, so the rules also judge the call that a hook has changed. */
  private async clear(asked: Call): Promise<Clearance> {
    const first = this.attemptAt(asked).decide(this.limits);
    const results = first?.kind === 'deny' ? [] : await this.runHooks('PreToolUse', asked);
    const notes = results.flatMap(({ note }) => note || []);
    const objections = results.flatMap(({ objection }) => objection ?? []);
    if (objections.length > 0)
      return { refusal: `This call was not made: ${objections.join('\n')}`, isByHook: true, notes };

    const input = results.findLast((result) => result.input)?.input;
    const changed = input && this.asClaudeCall(ownInput({ ...asked, input }));
    const decision = changed ? (this.attemptAt(changed).decide(this.limits) ?? first) : first;
    if (decision?.kind === 'deny') return { refusal: `This call is forbidden by ${decision.by}.`, notes };
    const asker = decision?.by ?? results.find(({ ask }) => ask)?.ask;
    return { refusal: asker && (await askPerson(this.activity, changed ?? asked, asker)), changed, notes };
  }

  private runHooks(event: string, call: Call, fields = {}): Promise<HookResult[]> {
    return this.hooks.run(event, call, this.attemptAt(call), { tool_use_id: this.given.id, ...fields });
  }

  private attemptAt(call: Call): Attempt {
    return new Attempt(call, this.limits.places, { cwd: this.cwd, scratch: scratchOf(this.activity).path });
  }

  private asClaudeCall(input: unknown): Call {
    return asClaudeCall(this.given.name, input, this.cwd, this.limits.places.home);
  }
}
