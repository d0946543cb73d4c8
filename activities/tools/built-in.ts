import type Anthropic from '@anthropic-ai/sdk';
import { z } from 'zod';
import type { Persona } from '../../protocol/step';
import { oneLine } from '../../protocol/text';
import type { Workplace } from '../context';
import { bash } from './bash';
import { FILE_TOOLS } from './files';
import type { Tool, Toolbox } from './tool';

const TOOLS: Tool[] = [...FILE_TOOLS, bash];

export function builtInTools(place: Workplace, persona: Persona): Toolbox {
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
