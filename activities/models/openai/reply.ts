import type Anthropic from '@anthropic-ai/sdk';
import { echoBlock } from '../echo';
import { FAULTS, unusable } from '../faults';
import type { Completion, Reply } from '../provider';
import type { Draft } from './api';

/** Every model can write a reply this long, if its context has the room. */
const LEAST_OUTPUT_LIMIT = 4096;

/** Puts an endpoint's reply in the Messages API's shape. A call that is not whole never runs, whatever the service says. */
export function replyOf(draft: Draft, service: string, request: Completion): Reply {
  const { text, echo, stopReason, refusal, fault } = draft;
  if (fault) return unusable(fault);
  const calls = draft.calls.map(({ id, name, json }) => ({
    type: 'tool_use' as const,
    id,
    name,
    input: objectIn(json),
  }));
  const content: Anthropic.ContentBlockParam[] = [
    ...(echo ? [echoBlock(service, echo)] : []),
    { type: 'text', text },
    ...calls,
  ];
  const isBlank = text.trim() === '';
  // Text that is cut off goes on in the next request, and the service then says whether the context is full.
  if (stopReason === 'max_tokens' && (isBlank || calls.length > 0) && filledContext(request))
    return { content, stopReason: 'model_context_window_exceeded' };
  if (stopReason === 'refusal') return { content, stopReason, refusal };
  if (stopReason !== 'end_turn') return { content, stopReason };

  if (calls.some(({ name }) => !/^[\w-]+$/.test(name))) return unusable(FAULTS.unnamed);
  if (calls.some(({ input }) => !input)) return unusable(FAULTS.arguments);
  if (calls.length > 0) return { content, stopReason: 'tool_use' };
  return isBlank ? unusable(FAULTS.empty) : { content, stopReason };
}

/** Local servers report the end of the context as they do the end of a reply's own limit. */
function filledContext({ meter, maxTokens, messages }: Completion): boolean {
  const isShort = meter.tokens().output < Math.min(LEAST_OUTPUT_LIMIT, maxTokens / 2);
  return isShort && messages.some(({ role }) => role === 'assistant');
}

function objectIn(json: string): object | undefined {
  try {
    const value: unknown = JSON.parse(json.trim() || '{}');
    return typeof value === 'object' && value && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
