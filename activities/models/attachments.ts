import type Anthropic from '@anthropic-ai/sdk';
import { REQUEST_ATTACHMENT_CHARS, REQUEST_ATTACHMENTS } from '../media/limits';
import type { ServiceError } from './provider';

// Thinking is bound to the messages before it. So an image or a PDF can be left out only while it is new, which is
// until the model next replies. After that, only compaction removes it.

const ABOUT_ATTACHMENTS = /\b(images?|pdfs?|documents?|media|vision|multimodal|image_url|input_image)\b/i;
/** Servers for text-only models refuse with any status, 404 and 500 among them. */
const TEXT_ONLY = /\bimage[ _](input|url)|\bmultimodal\b/i;

/** An image or a PDF in a tool's result. */
export interface Attachment {
  /** As the Messages API names it: `messages.2.content.0.content.1`. */
  path: string;
  kind: 'image' | 'PDF';
  chars: number;
  isNew: boolean;
}

/** What makes a request acceptable: to leave these new attachments out, or else to compact the conversation. */
export type Remedy = { leaveOut: Attachment[]; reason: string } | 'compact';

/** A request was refused, or would be, over what is attached to it. */
export class AttachmentTrouble extends Error {
  constructor(readonly remedy: Remedy) {
    super('the service will not take an image or a PDF');
  }
}

/** For a request that is over the documented limits. */
export function remedyForExcess(messages: Anthropic.MessageParam[]): Remedy | undefined {
  const all = attachmentsIn(messages);
  if (excessOf(all).length === 0) return undefined;
  const leaveOut = excessOf(all.filter(({ isNew }) => isNew));
  if (leaveOut.length === 0) return 'compact';
  return { leaveOut, reason: 'one request cannot hold so much. Ask for fewer at a time' };
}

/** For a request that the service refused, if its attachments may be the cause. */
export function remedyForRefusal(
  messages: Anthropic.MessageParam[],
  { kind, message, paths = [] }: ServiceError,
): Remedy | undefined {
  const all = attachmentsIn(messages);
  if (all.length === 0 || kind === 'limited') return undefined;
  const named = all.filter(({ path }) => paths.includes(path));
  if (named.length > 0)
    return named.every(({ isNew }) => isNew) ? { leaveOut: named, reason: message } : 'compact';

  const fresh = all.filter(({ isNew }) => isNew);
  const leavingOut = fresh.length > 0 ? { leaveOut: fresh, reason: message } : undefined;
  if (kind === 'too-long') {
    // Where these are the cause, the agent would ask for them again after a compaction, and so on without end.
    const areMost = 2 * charsOf(fresh) > JSON.stringify(messages).length;
    return areMost || fresh.some((one) => one.kind === 'PDF') ? leavingOut : undefined;
  }
  // The model's name comes first, and may be one such as `phi-4-multimodal`.
  const said = message.replace(/^\S+: /, '');
  // A refused request is free, so it is worth a try without them, whatever the words.
  if (kind === 'invalid') return leavingOut ?? (ABOUT_ATTACHMENTS.test(said) ? 'compact' : undefined);
  return TEXT_ONLY.test(said) ? (leavingOut ?? 'compact') : undefined;
}

/** The messages, with a note in the place of each of these attachments. */
export function withNotes(
  messages: Anthropic.MessageParam[],
  { leaveOut, reason }: Exclude<Remedy, 'compact'>,
): Anthropic.MessageParam[] {
  const copy = structuredClone(messages);
  for (const { path, parts, index } of resultParts(copy)) {
    const { kind } = leaveOut.find((one) => one.path === path) ?? {};
    if (!kind) continue;
    const advice = kind === 'PDF' ? ' For its text, read it with a view_range.' : '';
    parts[index] = {
      type: 'text',
      text: `[You cannot be shown the ${kind}, so it is left out (${reason}).${advice}]`,
    };
  }
  return copy;
}

function attachmentsIn(messages: Anthropic.MessageParam[]): Attachment[] {
  const lastReply = messages.findLastIndex(({ role }) => role === 'assistant');
  return [...resultParts(messages)].flatMap(({ path, parts, index, message }) => {
    const part = parts[index];
    if ((part?.type !== 'image' && part?.type !== 'document') || part.source.type !== 'base64') return [];
    const kind = part.type === 'image' ? 'image' : 'PDF';
    return { path, kind, chars: part.source.data.length, isNew: message > lastReply };
  });
}

interface ResultPart {
  path: string;
  message: number;
  parts: Exclude<Anthropic.ToolResultBlockParam['content'], string | undefined>;
  index: number;
}

function* resultParts(messages: Anthropic.MessageParam[]): Iterable<ResultPart> {
  for (const [message, { content }] of messages.entries()) {
    if (typeof content === 'string') continue;
    for (const [place, block] of content.entries()) {
      if (block.type !== 'tool_result' || !Array.isArray(block.content)) continue;
      for (const index of block.content.keys())
        yield {
          path: `messages.${message}.content.${place}.content.${index}`,
          message,
          parts: block.content,
          index,
        };
    }
  }
}

/** Those that a request has no room for, once it holds the ones before them. */
function excessOf(attachments: Attachment[]): Attachment[] {
  let chars = 0;
  return attachments.filter((one, index) => {
    chars += one.chars;
    return index >= REQUEST_ATTACHMENTS || chars > REQUEST_ATTACHMENT_CHARS;
  });
}

function charsOf(attachments: Attachment[]): number {
  return attachments.reduce((sum, { chars }) => sum + chars, 0);
}
