import type Anthropic from '@anthropic-ai/sdk';
import { blocksOf } from '../conversation';
import type { Body } from './service';

/** For a service that takes `cache_control` only on a block. At the top, it means the last block that can have it. */
export function withCacheMark({ cache_control, ...body }: Body): Body {
  const last = body.messages.at(-1);
  if (!cache_control || !last) return body;
  const blocks = blocksOf(last.content);
  const place = blocks.findLastIndex(({ type }) => type !== 'thinking' && type !== 'redacted_thinking');
  const content = blocks.map((block, index) => (index === place ? { ...block, cache_control } : block));
  return { ...body, messages: body.messages.with(-1, { ...last, content } as Anthropic.MessageParam) };
}

/** Keeps the web tools that the service runs, each in the version given. The model is told of those that it lacks. */
export function withWebTools(
  { tools = [], ...body }: Body,
  versions: { web_search?: Anthropic.WebSearchTool20250305['type'] },
): Body {
  const lacking: string[] = [];
  const kept = tools.flatMap((tool): Anthropic.ToolUnion[] => {
    if (!('name' in tool) || !/^web_(search|fetch)_/.test(tool.type ?? '')) return [tool];
    const { name, max_uses } = tool as Anthropic.WebSearchTool20250305 | Anthropic.WebFetchTool20250910;
    if (name === 'web_search' && versions[name]) return [{ type: versions[name], name, max_uses }];
    lacking.push(name);
    return [];
  });
  const note = `This model service has no ${lacking.join(' and no ')}. If the task needs that, say so, and do not guess.`;
  const { system = '' } = body;
  const told: Body['system'] =
    typeof system === 'string' ? `${system}\n\n${note}`.trim() : [...system, { type: 'text', text: note }];
  return { ...body, ...(kept.length > 0 && { tools: kept }), ...(lacking.length > 0 && { system: told }) };
}
