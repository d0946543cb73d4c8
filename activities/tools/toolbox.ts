import type Anthropic from '@anthropic-ai/sdk';
import { z } from 'zod';
import type { Persona, ToolCall } from '../../protocol/step';
import { oneLine } from '../../protocol/text';
import type { Spool } from '../../storage/spool';
import type { Workplace } from '../context';
import type { ToolOutput } from '../models/conversation';
import { bash } from './bash';
import { FILE_TOOLS } from './files';
import type { Tool } from './tool';

const TOOLS: Tool[] = [...FILE_TOOLS, bash];

/** The tools of one agent. */
export interface Toolbox {
  /** Where it works, for its system prompt. */
  briefing(): string;
  definitions(): Promise<Anthropic.ToolUnion[]>;
  /** `offered` is what `definitions` gave when the conversation started. */
  describe(call: Anthropic.ToolUseBlockParam, offered: Anthropic.ToolUnion[]): ToolCall;
  run(call: Anthropic.ToolUseBlockParam, spool: Spool): Promise<ToolOutput>;
}

export function openToolbox(place: Workplace, persona: Persona): Toolbox {
  const allowed = persona.tools?.map((name) => name.toLowerCase());
  const tools = TOOLS.filter(
    (tool) => (tool.readOnly || !persona.readOnly) && (allowed?.includes(tool.name) ?? true),
  );
  const find = (name: string): Tool | undefined => tools.find((tool) => tool.name === name);
  return {
    briefing: () => `The working folder is ${place.context.cwd}.`,
    definitions: () =>
      Promise.resolve(
        tools.map(({ name, description, input }) => ({
          name,
          description,
          input_schema: z.toJSONSchema(input, { io: 'input' }) as Anthropic.Tool.InputSchema,
        })),
      ),
    describe({ name, input }) {
      const tool = find(name);
      const parsed = tool?.input.safeParse(input);
      const subject = tool && parsed?.success ? tool.subject(parsed.data) : '';
      return { summary: oneLine(`${name} ${subject}`, 120), readOnly: tool?.readOnly ?? true };
    },
    async run({ name, input }, spool) {
      const tool = find(name);
      if (!tool) return { content: `You have no tool named ${name}.`, is_error: true };
      const parsed = tool.input.safeParse(input);
      if (!parsed.success) return { content: z.prettifyError(parsed.error), is_error: true };
      return tool.run(parsed.data, { place, persona, spool });
    },
  };
}
