import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import { isLocalServer } from '../../project/mcp';
import { writeDurably } from '../../storage/files';
import type { Spool } from '../../storage/spool';
import { type ActivityContext, cancelSignal, type WorkerContext } from '../context';
import { endProcesses } from '../jobs/processes';
import { entryAt } from '../sandbox/paths';
import { Connection, SessionLost } from './connection';
import type { PlacedEntry } from './entries';

/** No activity ends a block that is not merged, so only this many worktrees keep their idle servers. */
const MAX_WORKTREES = 16;

/** By the run's spool, then by `keyOf`, with the latest used last. */
const connections = new Map<string, Map<string, Connection>>();

/** A server of `.mcp.json`, as one run sees it. It starts when it is first needed, and again if it has died. */
export class Server {
  private readonly run: string;

  constructor(
    private readonly activity: ActivityContext,
    readonly entry: PlacedEntry,
  ) {
    this.run = activity.context.spool.replace(/\/.*/, '');
  }

  /** Its tools as last listed, without asking. */
  get knownTools(): Tool[] {
    return connections.get(this.run)?.get(keyOf(this.entry))?.tools ?? [];
  }

  listTools(): Promise<Tool[]> {
    return this.using((connection) => connection.listTools());
  }

  async findTool(matches: (tool: Tool) => boolean): Promise<Tool | undefined> {
    return this.knownTools.find(matches) ?? (await this.listTools()).find(matches);
  }

  /** `spool` is the call's own, the same in every attempt. */
  async call(tool: Tool, input: Record<string, unknown>, spool: Spool): Promise<CallToolResult> {
    const signal = cancelSignal();
    const mayRepeat = isReadOnly(tool) || tool.annotations?.idempotentHint === true;
    const mark = spool.file('started');
    if (!mayRepeat) spool.begin();
    if (!mayRepeat && existsSync(mark)) {
      throw new Error(
        `interrupted: the worker stopped while ${tool.name} ran, so it may or may not have had its effect. It was not repeated`,
      );
    }
    return this.using(async (connection) => {
      if (!mayRepeat) await writeDurably(mark, '');
      return connection.call(tool, input, signal);
    });
  }

  private async using<T>(work: (connection: Connection) => Promise<T>): Promise<T> {
    const attempt = async (): Promise<T> => {
      const connection = this.connect();
      connection.users++;
      return connection.ready.then(() => work(connection)).finally(() => connection.users--);
    };
    return attempt().catch((error: unknown) => {
      if (error instanceof SessionLost) return attempt();
      throw error;
    });
  }

  private connect(): Connection {
    const { activity, entry, run } = this;
    // A cancelled step's activity can lag behind the end of its run, and nothing would stop its server.
    if (existsSync(activity.step.file('ended'))) throw new Error('the step was cancelled');
    const ofRun = connections.get(run) ?? new Map<string, Connection>();
    const key = keyOf(entry);
    const spool = activity.home.spool(`${run}/mcp/${randomUUID()}`);
    const connection: Connection =
      ofRun.get(key) ??
      new Connection(entry, activity.variables, spool, () => {
        if (ofRun.get(key) === connection) ofRun.delete(key);
      });
    ofRun.delete(key);
    connections.set(run, ofRun.set(key, connection));
    for (const other of unwanted(ofRun)) void other.close().catch(() => undefined);
    return connection;
  }
}

/** Those whose worktree is gone, as after a merge, and the idle ones of the worktrees that were used longest ago. */
function unwanted(ofRun: Map<string, Connection>): Connection[] {
  const worktreeOf = ({ entry }: Connection): string | undefined =>
    isLocalServer(entry) ? entry.places?.top : undefined;
  const latestFirst = new Set([...ofRun.values()].reverse().flatMap((one) => worktreeOf(one) ?? []));
  const oldest = new Set<string | undefined>([...latestFirst].slice(MAX_WORKTREES));
  return [...ofRun]
    .filter(([key, one]) => key !== keyOf(one.entry) || (one.users === 0 && oldest.has(worktreeOf(one))))
    .map(([, one]) => one);
}

/** A stdio server works on its folder, so each worktree has its own. So has one that is made again at the same path. */
function keyOf(entry: PlacedEntry): string {
  const { name, folder } = entry;
  return JSON.stringify(isLocalServer(entry) ? [name, folder, entryAt(folder)?.ino] : [name]);
}

export function isReadOnly(tool: Tool): boolean {
  return tool.annotations?.readOnlyHint === true;
}

/** Ends a run's sessions, and whatever its servers left running under an earlier worker. */
export async function closeServers({ home }: WorkerContext, run: string): Promise<void> {
  const open = [...(connections.get(run)?.values() ?? [])];
  connections.delete(run);
  await Promise.allSettled(open.map((connection) => connection.close()));
  const spool = home.spool(run).part('mcp');
  if (existsSync(spool.path)) await endProcesses(spool.name);
}
