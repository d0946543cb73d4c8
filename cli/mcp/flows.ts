import { z } from 'zod';
import type { Compilation } from '../../dsl';
import { type Tenuto, UsageError } from '../../index';
import { listFlows } from '../../project/flow-list';
import { compileText, loadFlow } from '../../project/flows';
import { syntaxGuide } from '../../project/syntax-guide';
import { diagnosticJson } from '../terminal/diagnostics';
import type { Toolbox } from './toolbox';

export const FLOW = {
  flow: z
    .string()
    .min(1)
    .refine((flow) => flow !== '-', 'standard input carries the protocol; use `text`')
    .optional()
    .describe('The name of a flow, or the path of its file'),
  text: z.string().optional().describe('Flow text, in place of `flow`'),
};

export function compileInput({ flow, text }: { flow?: string; text?: string }, tenuto: Tenuto): Compilation {
  if (flow !== undefined && text === undefined) return loadFlow(flow, tenuto.workspace);
  if (text !== undefined && flow === undefined) return compileText(text, 'flow.flow', tenuto.workspace);
  throw new UsageError('give either `flow` or `text`');
}

export function addFlowTools(tools: Toolbox): void {
  tools.add('read_syntax', {
    description: 'The guide to the flow language. Read it before you write or change a flow.',
    input: {},
    readOnly: true,
    call: syntaxGuide,
  });

  tools.add('list_flows', {
    description:
      "The flows that can be started by name, with their parameters: the project's and the bundled ones.",
    input: {},
    readOnly: true,
    call: (_input, { workspace }) => listFlows(workspace).map(({ text, ...flow }) => flow),
  });

  tools.add('check_flow', {
    description: 'Compiles a flow and runs nothing. Gives every problem, with its place and a fix.',
    input: FLOW,
    readOnly: true,
    call(input, tenuto) {
      const { compiled, diagnostics } = compileInput(input, tenuto);
      return { compiles: compiled !== undefined, problems: diagnostics.map(diagnosticJson) };
    },
  });
}
