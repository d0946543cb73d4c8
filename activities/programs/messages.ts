import type { MessageUsage } from '../models/tokens';
import type { Transcript } from './transcript';

// Claude Code and Qwen Code both print messages in the shape of the Messages API.

export interface MessageEvent {
  type: 'assistant' | 'user';
  /** Set on a subagent's messages. */
  parent_tool_use_id: string | null;
  message: { model?: string; content: Content; usage?: MessageUsage | null };
}

type Content = string | Block[];

type Block =
  | { type: 'text'; text: string }
  | { type: 'tool_use'; id: string; name: string; input: Record<string, unknown> }
  | { type: 'tool_result'; tool_use_id: string; content?: Content }
  | { type: 'thinking' };

export function readMessage(
  { type, message, parent_tool_use_id }: MessageEvent,
  transcript: Transcript,
): void {
  if (message.model && !parent_tool_use_id) transcript.model = message.model;
  for (const block of typeof message.content === 'string' ? [] : message.content) {
    if (block.type === 'text' && type === 'assistant') transcript.said(block.text);
    if (block.type === 'tool_use') transcript.toolStarted(block.id, block.name, block.input);
    if (block.type === 'tool_result') transcript.toolEnded(block.tool_use_id, textIn(block.content));
  }
}

function textIn(content: Content = ''): string {
  if (typeof content === 'string') return content;
  return content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
}
