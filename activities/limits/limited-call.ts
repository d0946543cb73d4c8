import type Anthropic from '@anthropic-ai/sdk';
import type { Limits } from '../../project/limits/read';
import type { AgentSpec } from '../../protocol/step';
import type { Spool } from '../../storage/spool';
import { type ActivityContext, detachSignal } from '../context';
import type { ToolOutput } from '../models/conversation';
import { realPath } from '../sandbox/paths';
import { scratchOf } from '../sandbox/sandbox';
import type { NamedToolbox } from '../tools/tool';
import { askPerson } from './ask';
import {
  asClaudeCall,
  asClaudeResponse,
  type Call,
  ownInput,
  responseText,
  textOf,
  withNotes,
} from './calls';
import { Attempt } from './decide';
import type { HookResult } from './hook-output';
import { Hooks } from './hooks';

const NO_WAY_ROUND = 'Do not look for a way round. If the task needs this, say so in your reply.';
const HEED_THE_HOOK =
  'If it says what to do instead, do that. Otherwise leave this undone, and say so in your reply.';

/** What the rules, the hooks and a person made of a call. */
interface Clearance {
  refusal?: string;
  /** A hook's reason is often advice, such as to use another program. */
  isByHook?: boolean;
  /** The call as a hook changed it. */
  changed?: Call;
  notes: string[];
}

/** One tool call, with the rules, hooks and questions that come before and after it. */
export class LimitedCall {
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

  async run(toolbox: NamedToolbox): Promise<ToolOutput> {
    const { given, spool } = this;
    const name = await toolbox.wholeName(given.name);
    const asked = { ...this.asClaudeCall(name, given.input), isLookup: toolbox.isLookup(name) };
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
    const changed = input && { ...asked, ...this.asClaudeCall(asked.tool, ownInput({ ...asked, input })) };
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

  private asClaudeCall(name: string, input: unknown): Call {
    return asClaudeCall(name, input, this.cwd, this.limits.places.home);
  }
}
