import { toolKey } from '../../project/limits/rules';
import type { ToolOutput } from '../models/conversation';
import { absolute } from '../sandbox/paths';

// Rules and hooks are written for Claude Code, so they see calls and outputs in its terms.

export type Input = Record<string, unknown>;

export interface Call {
  /** Claude Code's name for it. */
  tool: string;
  input: Input;
  /** Its tool is a feature's, and only looks. */
  isLookup?: boolean;
}

const NAMES = [
  'Read',
  'Glob',
  'Grep',
  'Edit',
  'Write',
  'Bash',
  'Skill',
  'WebFetch',
  'WebSearch',
  'AskUserQuestion',
];

export function claudeName(name: string): string {
  return NAMES.find((known) => toolKey(known) === toolKey(name)) ?? name;
}

export function asClaudeCall(name: string, given: unknown, cwd: string, home: string): Call {
  const tool = claudeName(name);
  const input = { ...(given as Input) };
  if (tool.startsWith('mcp__')) return { tool, input };
  const { timeout_seconds: seconds, ignore_case: ignoresCase, ...same } = input;
  for (const key of ['file_path', 'path'])
    if (typeof same[key] === 'string') same[key] = absolute(same[key], cwd, home);
  return {
    tool,
    input: {
      ...same,
      ...(typeof seconds === 'number' && { timeout: seconds * 1000 }),
      ...(ignoresCase !== undefined && { '-i': ignoresCase }),
      ...(typeof same.skill === 'string' && { skill: same.skill.replace(/^\//, '') }),
    },
  };
}

/** For an input that a hook has changed. */
export function ownInput({ tool, input }: Call): Input {
  if (tool.startsWith('mcp__')) return input;
  const { timeout, '-i': ignoresCase, ...same } = input;
  return {
    ...same,
    ...(typeof timeout === 'number' && { timeout_seconds: timeout / 1000 }),
    ...(ignoresCase !== undefined && { ignore_case: ignoresCase }),
  };
}

export function textOf({ content = '' }: ToolOutput): string {
  return typeof content === 'string'
    ? content
    : content.map((block) => (block.type === 'text' ? block.text : '')).join('\n');
}

export function asClaudeResponse({ tool, input }: Call, output: ToolOutput): unknown {
  const text = textOf(output);
  if (tool === 'Bash') return { stdout: text, stderr: '', interrupted: false, isImage: false };
  if (tool === 'Read') return { type: 'text', file: { filePath: input.file_path, content: text } };
  if (tool === 'Edit' || tool === 'Write') return { filePath: input.file_path, success: true };
  return tool.startsWith('mcp__') ? [{ type: 'text', text }] : { content: text };
}

/** For a response that a hook has changed. */
export function responseText(response: unknown): string {
  if (typeof response === 'string') return response;
  if (Array.isArray(response)) return response.map(responseText).join('\n');
  const { stdout, stderr, file, content, text } = { ...(response as Input) };
  const parts = [stdout, stderr, file, content, text].filter((part) => part !== undefined);
  return parts.length > 0 ? parts.map(responseText).join('\n').trim() : JSON.stringify(response);
}

export function withNotes(output: ToolOutput, notes: string[]): ToolOutput {
  if (notes.length === 0) return output;
  const { content = '' } = output;
  const text = notes.join('\n\n');
  return {
    ...output,
    content: typeof content === 'string' ? `${content}\n\n${text}` : [...content, { type: 'text', text }],
  };
}
