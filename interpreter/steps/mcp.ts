import type { McpStep, Value } from '../../dsl/compiled-flow';
import type { ActivityCall } from '../effects';

export interface McpInput {
  server: string;
  tool: string;
  arguments: Record<string, Value>;
}

export function mcp(
  { server, tool }: McpStep,
  values: Record<string, Value>,
): ActivityCall<'callMcp', McpInput> & { part: number } {
  return {
    activity: 'callMcp',
    input: { server, tool, arguments: values },
    mayWrite: true,
    identity: [server, tool, values],
    part: 0,
  };
}
