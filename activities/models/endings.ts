import type Anthropic from '@anthropic-ai/sdk';
import { oneLine } from '../../protocol/text';
import { FAULTS } from './faults';
import { type Ending, ServiceError } from './provider';

/** Every service has its own words for why a reply ended, and gateways pass them on. Only their letters count. */
const WORDS = {
  end_turn:
    /^((matched)?stop(ped|sequence|word|token)?|end(turn|oftext)?|eo[sg](token)?|completed?|finish(ed)?|done|normal|success|(tool|function)(calls?|use))$/,
  max_tokens: /^(length|max(output)?tokens|incomplete)$/,
  model_context_window_exceeded: /^(modellength|modelcontextwindowexceeded)$/,
  refusal: /^(contentfilter|refusal|sensitive|safety|recitation|blocklist|prohibitedcontent|spii|guardrail)/,
  pause_turn: /^pauseturn$/,
  schema_enforcement_failed: /^schemaenforcementfailed$/,
} satisfies Partial<Record<Anthropic.StopReason, RegExp>>;
const BROKEN_OFF = /error|abort|cancel|fail|timeout|insufficientsystemresource/;
const REASON_CHARS = 80;

/** Only a reason that is known to mean so makes a reply whole. */
export function endingOf(given: string): Ending {
  const reason = oneLine(given, REASON_CHARS);
  const letters = reason.toLowerCase().replace(/^finish_reason|[^a-z]/g, '');
  const stopReason = (Object.keys(WORDS) as (keyof typeof WORDS)[]).find((one) => WORDS[one].test(letters));
  if (stopReason === 'refusal' && reason !== stopReason) return { stopReason, refusal: { category: reason } };
  if (stopReason) return { stopReason };
  if (letters.includes('malformedfunctioncall')) return { stopReason: 'end_turn', fault: FAULTS.unparsed };
  if (BROKEN_OFF.test(letters))
    throw new ServiceError('temporary', `the service broke its reply off (${reason})`);
  return { stopReason: 'end_turn', fault: `the service ended it for an unknown reason (${reason})` };
}
