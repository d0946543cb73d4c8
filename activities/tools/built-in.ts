import type Anthropic from '@anthropic-ai/sdk';
import { z } from 'zod';
import { ANTHROPIC } from '../../project/models';
import type { AgentSpec } from '../../protocol/step';
import { oneLine } from '../../protocol/text';
import type { ActivityContext } from '../context';
import { sandboxFor } from '../limits/agent';
import { skill } from '../instructions/skill-tool';
import { sandboxProgram } from '../sandbox/program';
import { askHuman } from './ask-human';
import { bash } from './bash';
import { briefing } from './briefing';
import { edit } from './edit';
import { glob } from './glob';
import { Grants } from './grants';
import { grep } from './grep';
import { lookupsFor } from './lookups';
import { read } from './read';
import type { Tool, Toolbox, ToolHook } from './tool';
import { WEB_TOOLS } from './web';
import { write } from './write';

const TOOLS: Tool[] = [read, glob, grep, edit, write, bash, askHuman, skill];

/** Each turn sends them all. */
const jsonSchemas = new WeakMap<z.ZodType, object>();

export function builtInTools(activity: ActivityContext, agent: AgentSpec, hooks: ToolHook[]): Toolbox {
  const grants = new Grants(agent);
  const offered = hooks.reduce((usual, hook) => hook.tools?.(usual, activity.context, agent) ?? usual, TOOLS);
  const granted = [...offered.filter(({ name }) => grants.has(name)), ...lookupsFor(agent, hooks)];
  const isSandboxed = granted.length > 0 && sandboxProgram(activity) !== undefined;
  // The file tools keep a read-only agent to the scratch folder by themselves. A shell needs the sandbox for that.
  const tools = granted.filter((tool) => tool !== bash || isSandboxed || !agent.readOnly);
  const webTools = WEB_TOOLS.filter(({ name }) => agent.runner === ANTHROPIC && grants.has(name));
  const find = (name: string): Tool | undefined => tools.find((tool) => tool.name === name);
  return {
    briefing: () => (tools.length > 0 ? briefing(activity, agent, isSandboxed && tools.includes(bash)) : ''),
    async definitions() {
      const own = tools.map(async (tool) => definitionOf(tool, await tool.choices?.(activity, agent)));
      return [...(await Promise.all(own)).flat(), ...webTools];
    },
    describe({ name, input }) {
      const tool = find(name);
      const parsed = tool?.input.safeParse(input);
      if (!tool || !parsed?.success) return { summary: oneLine(name, 120), readOnly: true };
      const summary = oneLine(`${name} ${tool.subject(parsed.data)}`, 120);
      return { summary, readOnly: tool.readOnly, question: tool.question?.(parsed.data) };
    },
    async run({ name, input }, spool) {
      const tool = find(name);
      if (!tool) return { content: `You have no tool named ${name}.`, is_error: true };
      const parsed = tool.input.safeParse(input);
      if (!parsed.success) return { content: z.prettifyError(parsed.error), is_error: true };
      return tool.run(parsed.data, {
        activity,
        agent,
        spool,
        sandbox: await sandboxFor(activity, agent),
      });
    },
  };
}

export function definitionOf({ name, description, input }: Tool, choices?: string[]): Anthropic.Tool | [] {
  if (choices?.length === 0) return [];
  return {
    name,
    description: [description, ...(choices ?? [])].join('\n'),
    input_schema: jsonSchemaOf(input),
  };
}

function jsonSchemaOf(input: z.ZodType): Anthropic.Tool.InputSchema {
  const schema = jsonSchemas.get(input) ?? z.toJSONSchema(input, { io: 'input' });
  jsonSchemas.set(input, schema);
  return schema as Anthropic.Tool.InputSchema;
}
