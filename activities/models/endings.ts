import type Anthropic from '@anthropic-ai/sdk';
import { oneLine } from '../../protocol/text';
import { FAULTS } from './openai-reply';
import { type Ending, ServiceError } from './provider';

/** Every service has its own words for why a reply ended, and gateways pass them on. */
const WORDS = {
  end_turn:
    /^(stop|stop_sequence|end|end_turn|eos|eos_token|completed?|tool_calls?|tool_use|function_call)$/i,
  max_tokens: /^(length|max_(output_)?tokens|incomplete)$/i,
  model_context_window_exceeded: /^(model_length|model_context_window_exceeded)$/i,
  refusal:
    /^(content_filter|refusal|sensitive|safety|recitation|blocklist|prohibited_content|spii|guardrail)/i,
  pause_turn: /^pause_turn$/,
  schema_enforcement_failed: /^schema_enforcement_failed$/,
} satisfies Partial<Record<Anthropic.StopReason, RegExp>>;
const BROKEN_OFF = /error|abort|cancel|fail|timeout|insufficient_system_resource/i;
const REASON_CHARS = 80;

/** Only a reason that is known to mean so makes a reply whole. */
export function endingOf(given: string): Ending {
  const reason = oneLine(given, REASON_CHARS);
  const stopReason = (Object.keys(WORDS) as (keyof typeof WORDS)[]).find((one) => WORDS[one].test(reason));
  if (stopReason === 'refusal' && reason !== stopReason) return { stopReason, refusal: { category: reason } };
  if (stopReason) return { stopReason };
  if (/malformed_function_call/i.test(reason)) return { stopReason: 'end_turn', fault: FAULTS.unparsed };
  if (BROKEN_OFF.test(reason))
    throw new ServiceError('temporary', `the service broke its reply off (${reason})`);
  return { stopReason: 'end_turn', fault: `the service ended it for an unknown reason (${reason})` };
}
