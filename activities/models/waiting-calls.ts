import type Anthropic from '@anthropic-ai/sdk';
import type { Entry } from './conversation';

// The service leaves a call of its own tools for the next request if it pauses, or if the model also calls one of
// Tenuto's. That request may add only tools' results: it is refused if it has any text.

/** The ids of the service's own calls that have no result yet. */
export function waitingCalls(entries: Entry[]): string[] {
  const waiting = new Set<string>();
  for (const block of entries.flatMap((entry) => ('content' in entry ? entry.content : []))) {
    if (block.type === 'server_tool_use') waiting.add(block.id);
    if ('tool_use_id' in block) waiting.delete(block.tool_use_id);
  }
  return [...waiting];
}

/** The texts at the end of a conversation that cannot be sent yet. */
export function heldTexts(entries: Entry[]): Entry[] {
  if (waitingCalls(entries).length === 0) return [];
  return entries.slice(entries.findLastIndex((entry) => !('text' in entry)) + 1);
}

/** Whether the conversation has gone on past a call that never ran, as it can on an endpoint. */
export function hasAbandonedCall(entries: Entry[]): boolean {
  const lastReply = entries.findLastIndex(({ role }) => role === 'assistant');
  const lastText = entries.findLastIndex((entry, index) => 'text' in entry && index < lastReply);
  return waitingCalls(entries.slice(0, lastText + 1)).length > 0;
}

/** The blocks of a reply that answer the calls which waited for it. */
export function awaitedResults(
  entries: Entry[],
  content: Anthropic.ContentBlockParam[],
): Anthropic.ContentBlockParam[] {
  const waiting = waitingCalls(entries);
  return content.filter((block) => 'tool_use_id' in block && waiting.includes(block.tool_use_id));
}
