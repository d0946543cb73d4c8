import * as toolset from '@anthropic-ai/sdk/tools/agent-toolset/node';
import { z } from 'zod';
import type { ToolOutput } from '../models/conversation';
import type { Tool } from './tool';

/** The SDK's file tools, which keep to the working folder. */
function fileTool<Input>(create: typeof toolset.betaReadTool, tool: Omit<Tool<Input>, 'run'>): Tool<Input> {
  return {
    ...tool,
    run: async (input, { place }) => ({
      content: (await create({ workdir: place.context.cwd }).run(input)) as ToolOutput['content'],
    }),
  };
}

export const FILE_TOOLS: Tool[] = [
  fileTool(toolset.betaReadTool, {
    name: 'read',
    description: 'Read a text file, an image or a PDF. For a long file, ask for a range of lines.',
    input: z.object({
      file_path: z.string(),
      view_range: z.array(z.int()).optional().describe('First and last line'),
    }),
    readOnly: true,
    subject: ({ file_path }) => file_path,
  }),
  fileTool(toolset.betaGlobTool, {
    name: 'glob',
    description: 'List the files whose paths match a glob pattern, newest first.',
    input: z.object({ pattern: z.string(), path: z.string().optional() }),
    readOnly: true,
    subject: ({ pattern }) => pattern,
  }),
  fileTool(toolset.betaGrepTool, {
    name: 'grep',
    description: 'Search the contents of files for a regular expression.',
    input: z.object({ pattern: z.string(), path: z.string().optional() }),
    readOnly: true,
    subject: ({ pattern }) => pattern,
  }),
  fileTool(toolset.betaEditTool, {
    name: 'edit',
    description: 'Replace text in a file. old_string must occur exactly once, unless replace_all is set.',
    input: z.object({
      file_path: z.string(),
      old_string: z.string(),
      new_string: z.string(),
      replace_all: z.boolean().optional(),
    }),
    readOnly: false,
    subject: ({ file_path }) => file_path,
  }),
  fileTool(toolset.betaWriteTool, {
    name: 'write',
    description: 'Create a file, or replace all of one.',
    input: z.object({ file_path: z.string(), content: z.string() }),
    readOnly: false,
    subject: ({ file_path }) => file_path,
  }),
];
