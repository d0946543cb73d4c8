import {
  type CallToolResult,
  Client,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client';
import type { McpAddress } from '../../project/mcp';
import { fetchFor } from '../../project/network';
import type { Variables } from '../../project/variables';
import { cut, replacer } from '../../protocol/text';
import type { Spool } from '../../storage/spool';
import { placedAddress, type PlacedEntry } from './entries';
import { httpTransport } from './http';
import { ServerProcess } from './process';

const START_TIMEOUT_MS = 30_000;
const CALL_TIMEOUT_MS = 600_000;
const GOODBYE_MS = 2000;
const SHORTEST_SECRET = 8;
const MESSAGE_CHARS = 3000;

/** The server has forgotten the session, as after its restart, and so did nothing. */
export class SessionLost extends Error {}

/** One run's session with one server. Its errors are fit to show, and hold no value of a variable. */
export class Connection {
  /** As last listed. */
  tools: Tool[] = [];
  /** How many calls and listings are under way. */
  users = 0;
  readonly ready: Promise<void>;
  private readonly client: Client;
  private readonly transport: Transport;
  private readonly hide: (text: string) => string;
  private readonly callTimeoutMs: number;

  constructor(
    readonly entry: PlacedEntry,
    variables: Variables,
    spool: Spool,
    private readonly onClose: () => void,
  ) {
    const { used, timeoutMs, ...address } = placedAddress(entry, variables);
    const secrets = Object.entries(used).filter(([, value]) => value.length >= SHORTEST_SECRET);
    this.hide = replacer(new Map(secrets.map(([name, value]) => [value.trim(), `\${${name}}`])));
    this.callTimeoutMs = timeoutMs ?? (Number(variables.MCP_TOOL_TIMEOUT) || CALL_TIMEOUT_MS);
    this.transport = transportTo(address, variables, spool);
    // Some stdio servers exit when they are probed for a newer protocol.
    const mode = address.type === 'http' ? 'auto' : 'legacy';
    this.client = new Client({ name: 'tenuto', version: '1' }, { versionNegotiation: { mode } });
    this.client.onclose = onClose;
    this.ready = this.open(Number(variables.MCP_TIMEOUT) || START_TIMEOUT_MS);
  }

  async listTools(): Promise<Tool[]> {
    try {
      return (this.tools = (await this.client.listTools()).tools);
    } catch (error) {
      throw await this.failure('did not list its tools', error);
    }
  }

  /** A call that the server refuses is a result. A call that it does not answer is an error. */
  async call(tool: Tool, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    try {
      return await this.client.callTool(
        { name: tool.name, arguments: input },
        // A server reports progress only to a client that listens for it.
        { signal, timeout: this.callTimeoutMs, resetTimeoutOnProgress: true, onprogress: () => undefined },
      );
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ProtocolError)) throw await this.failure(`did not finish ${tool.name}`, error);
      return { isError: true, content: [{ type: 'text', text: this.hide(error.message) }] };
    }
  }

  async close(): Promise<void> {
    this.onClose();
    if (this.transport instanceof StreamableHTTPClientTransport)
      await within(GOODBYE_MS, this.transport.terminateSession()).catch(() => undefined);
    await this.transport.close();
  }

  private async open(timeoutMs: number): Promise<void> {
    try {
      await within(timeoutMs, this.client.connect(this.transport, { timeout: 2 * timeoutMs }));
    } catch (error) {
      await this.close();
      const what = this.transport instanceof ServerProcess ? 'did not start' : 'could not be reached';
      throw await this.failure(what, error);
    }
  }

  private async failure(what: string, error: unknown): Promise<Error> {
    const lastWords = this.transport instanceof ServerProcess ? this.transport.lastWords : '';
    const text = `the MCP server \`${this.entry.name}\` ${what}: ${reasonOf(error)}\n${lastWords}`;
    const message = cut(this.hide(text.trim()), MESSAGE_CHARS);
    const isLost = error instanceof SdkHttpError && error.status === 404 && this.transport.sessionId;
    if (!isLost) return new Error(message);
    await this.close();
    return new SessionLost(message);
  }
}

function transportTo(address: McpAddress, variables: Variables, spool: Spool): Transport {
  if (address.type === 'stdio') return new ServerProcess(address, variables, spool);
  const url = new URL(address.url);
  const options = { requestInit: { headers: address.headers }, fetch: fetchFor(variables) };
  return address.type === 'sse' ? new SSEClientTransport(url, options) : httpTransport(url, options);
}

/** The SDK's own timeouts leave out the opening of a transport and of an event stream. */
function within(ms: number, work: Promise<void>): Promise<void> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer in ${ms / 1000} s`)), ms);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** `fetch failed` says nothing without its cause. */
function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const status = error instanceof SdkHttpError ? `HTTP ${error.status}: ` : '';
  return error.cause instanceof Error && error.cause.message ? reasonOf(error.cause) : status + error.message;
}
