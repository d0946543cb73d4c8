import {
  INTERNAL_ERROR,
  isJSONRPCRequest,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';

type Send = StreamableHTTPClientTransport['send'];

/** When a server dies in the middle of a call, the SDK on its own waits out the call's whole timeout. */
export function httpTransport(
  ...args: ConstructorParameters<typeof StreamableHTTPClientTransport>
): StreamableHTTPClientTransport {
  // At the top of the file, `extends` would load the SDK when the worker starts.
  class HttpTransport extends StreamableHTTPClientTransport {
    override send(...[request, options]: Parameters<Send>): Promise<void> {
      if (!isJSONRPCRequest(request) || request.method !== 'tools/call') return super.send(request, options);
      const message = `the MCP server did not finish ${String(request.params?.name)}: the connection closed`;
      // The client drops this if the call has had its answer.
      const onRequestStreamEnd = (): void =>
        this.onmessage?.({ jsonrpc: '2.0', id: request.id, error: { code: INTERNAL_ERROR, message } });
      return super.send(request, { ...options, onRequestStreamEnd });
    }
  }
  return new HttpTransport(...args);
}
