import type Anthropic from '@anthropic-ai/sdk';

/** The Messages API runs these itself. Called directly, they need no code execution container. */
export const WEB_TOOLS = [
  { type: 'web_search_20260318', name: 'web_search', allowed_callers: ['direct'], max_uses: 10 },
  {
    type: 'web_fetch_20260318',
    name: 'web_fetch',
    allowed_callers: ['direct'],
    max_uses: 10,
    max_content_tokens: 50_000,
  },
] satisfies Anthropic.ToolUnion[];
