import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type InputRequiredResult,
  isInputRequiredResult,
  type McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import { Tenuto } from '../../index';

export const RUN = z.string().min(1).describe("A run's id, the start of one, or `last`");

interface Tool<Shape extends z.ZodRawShape> {
  description: string;
  input: Shape;
  readOnly?: boolean;
  /** What it throws reaches the model as a failed call. */
  call(
    input: z.infer<z.ZodObject<Shape>>,
    tenuto: Tenuto,
    context: ServerContext,
  ): string | object | Promise<string | object>;
}

/** Gives each call a client of its own, as each command has, so it sees the settings and server of that moment. */
export class Toolbox {
  constructor(
    private readonly server: McpServer,
    private readonly cwd: string,
  ) {}

  add<Shape extends z.ZodRawShape>(name: string, tool: Tool<Shape>): void {
    const { description, input, readOnly = false } = tool;
    const inputSchema: z.ZodObject = z.strictObject(input);
    this.server.registerTool(
      name,
      { description, inputSchema, annotations: { readOnlyHint: readOnly } },
      (given, context) =>
        this.resultOf((tenuto) => tool.call(given as z.infer<z.ZodObject<Shape>>, tenuto, context)),
    );
  }

  /** Newer clients say so with each request, and older ones when they connect. */
  canShowForms({ mcpReq }: ServerContext): boolean {
    const envelope = mcpReq.envelope as Record<string, ClientCapabilities | undefined> | undefined;
    const { elicitation } =
      envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? this.server.server.getClientCapabilities() ?? {};
    return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
  }

  private async resultOf(work: (tenuto: Tenuto) => unknown): Promise<CallToolResult | InputRequiredResult> {
    const notices: string[] = [];
    const tenuto = new Tenuto({ cwd: this.cwd, onNotice: (notice) => notices.push(notice) });
    try {
      const result = await work(tenuto);
      if (isInputRequiredResult(result)) return result;
      const texts = [typeof result === 'string' ? result : JSON.stringify(result), ...notices];
      return { content: texts.map((text) => ({ type: 'text', text })) };
    } finally {
      await tenuto.close();
    }
  }
}
