import type Anthropic from '@anthropic-ai/sdk';
import { mapStrings } from '../../../protocol/text';
import { type Block, blocksOf } from '../conversation';
import type { Completion } from '../provider';
import type { Wording } from './api';

// Ollama does not refuse a conversation that is too long. It drops the start, with the task, and answers the rest.
// Only its count of input tokens shows that.

export const OLLAMA_FINGERPRINT = 'fp_ollama';

/** Nearly every word takes at least one token. */
const LEAST_TOKENS_PER_WORD = 0.8;

/** Part of the echo of each reply from Ollama. It is not sent back. */
export interface OllamaCount {
  inputTokens?: number;
}

export function wasTruncated(
  { system, tools, messages }: Completion,
  { inputTokens }: OllamaCount,
  echoIn: Wording['echoIn'],
): boolean {
  if (!inputTokens) return false;
  const described = tools.map((tool) => ('description' in tool ? tool.description : ''));
  if (inputTokens < leastTokens([system, described, messages.map(textsIn)])) return true;

  // A round of tool calls only adds to the conversation. At other times, a template may leave old reasoning out.
  const [reply, results] = messages.slice(-2);
  if (reply?.role !== 'assistant' || !results) return false;
  if (!blocksOf(results.content).every(({ type }) => type === 'tool_result')) return false;
  const before = (echoIn(blocksOf(reply.content)) as OllamaCount | undefined)?.inputTokens ?? 0;
  return inputTokens < before + leastTokens(textsIn(results));
}

function textsIn({ content }: Anthropic.MessageParam): unknown[] {
  return blocksOf(content)
    .flatMap((block): Block[] => (block.type === 'tool_result' ? blocksOf(block.content) : [block]))
    .map((block) => (block.type === 'text' ? block.text : block.type === 'tool_use' && block.input));
}

function leastTokens(texts: unknown[]): number {
  let words = 0;
  mapStrings(texts, (text) => (words += text.match(/[\p{L}\p{N}\p{M}']+/gu)?.length ?? 0));
  return words * LEAST_TOKENS_PER_WORD;
}
