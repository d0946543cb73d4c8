import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { isSlip } from '../dsl/spelling';
import { UsageError } from './errors';
import { displayPath, projectFolders } from './folders';
import { readTextFile } from './text-files';
import type { Variables } from './variables';

const PLACEHOLDER = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;
/** Other programs give `timeout` in seconds. Claude Code takes no notice of so small a number. */
const SHORTEST_TIMEOUT_MS = 1000;

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const texts = z.record(z.string(), text).nullish();
const table = z.record(z.string(), z.unknown());

/** Other keys belong to other programs that read the same file. */
const serverSchema = z.looseObject({
  type: z.string().nullish(),
  command: z.string().nullish(),
  args: z.array(text).nullish(),
  env: texts,
  url: z.string().nullish(),
  headers: texts,
  timeout: z
    .number()
    .min(SHORTEST_TIMEOUT_MS)
    .max(2 ** 31 - 1)
    .optional()
    .catch(undefined),
});

/** With a typo in one of these, the server would start without it. */
const OPTIONAL_KEYS = ['args', 'env', 'headers'];

/** A server as `.mcp.json` has it. It is checked when it is needed, so that a broken one harms no other. */
export interface McpEntry {
  name: string;
  /** Where it runs: the folder of that file, or a worktree's copy of that folder. */
  folder: string;
  written: unknown;
}

export type McpAddress =
  | { type: 'stdio'; command: string; args: string[]; env: Variables; cwd: string }
  | { type: 'http' | 'sse'; url: string; headers: Record<string, string> };

/** The servers of the project, and those of the working folder, which win. */
export function readMcpEntries(cwd: string): McpEntry[] {
  const entries = projectFolders(cwd, '.mcp.json')
    // While a sandboxed command runs, an empty folder stands in for a missing file.
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
    .reverse()
    .flatMap((path) => readFile(path, displayPath(path, cwd)));
  return [...new Map(entries.map((entry) => [entry.name, entry])).values()];
}

export function findMcpEntry<Entry extends McpEntry>(name: string, entries: Entry[]): Entry {
  const entry = entries.find((entry) => entry.name === name);
  if (entry) return entry;
  const known = entries.map((entry) => entry.name).join(', ');
  throw new UsageError(
    `there is no MCP server called \`${name}\` in .mcp.json${known && `. There are: ${known}`}`,
  );
}

export function isLocalServer({ written }: McpEntry): boolean {
  const { type, command } = serverSchema.safeParse(written).data ?? {};
  return type ? type === 'stdio' : Boolean(command);
}

/** Puts the variables in. `used` has those that it took, so that messages can leave their values out. */
export function addressOf(
  entry: McpEntry,
  given: Variables,
): McpAddress & { used: Variables; timeoutMs?: number } {
  const { name, folder } = entry;
  const { type: stated, command, args, env, url, headers, timeout: timeoutMs } = serverOf(entry);
  const variables = new Map(
    Object.entries({ ...given, CLAUDE_PROJECT_DIR: folder, CLAUDE_PLUGIN_ROOT: folder }),
  );
  const used: Variables = {};
  const expand = (text: string): string =>
    text.replace(PLACEHOLDER, (_, variable: string, fallback?: string) => {
      const value = variables.get(variable);
      if (value) return (used[variable] = value);
      return (
        fallback ??
        value ??
        refuse(name, `needs ${variable}. Export it, or put it in the project's .env file`)
      );
    });
  const expandAll = (table: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(table).map(([key, text]) => [key, expand(text)]));

  if (!stated && !command && !url) refuse(name, 'needs a "command" or a "url"');
  const type = stated || (command ? 'stdio' : 'http');
  if (type === 'stdio') {
    return {
      type,
      command: expand(command ?? '') || refuse(name, 'needs a "command"'),
      args: args?.map(expand) ?? [],
      env: { CLAUDE_PROJECT_DIR: folder, ...expandAll(env ?? {}) },
      cwd: folder,
      used,
      timeoutMs,
    };
  }
  if (!/^(http|streamable[-_]?http|sse)$/i.test(type))
    refuse(name, `has the type \`${type}\`, which is none of stdio, http and sse`);
  const address = expand(url ?? '') || refuse(name, 'needs a "url"');
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    refuse(name, `needs an http or https URL, not ${url}`);
  return {
    type: type.toLowerCase() === 'sse' ? 'sse' : 'http',
    url: address,
    headers: expandAll(headers ?? {}),
    used,
    timeoutMs,
  };
}

function serverOf({ name, written }: McpEntry): z.infer<typeof serverSchema> {
  const { data: server, error } = serverSchema.safeParse(written);
  if (error) return refuse(name, `is not valid:\n${z.prettifyError(error)}`);
  if (server.disabled === true || server.enabled === false) refuse(name, 'is turned off in .mcp.json');
  const absent = OPTIONAL_KEYS.filter((key) => !(key in server));
  for (const key of Object.keys(server)) {
    const meant = absent.find((known) => known === key.toLowerCase() || isSlip(key.toLowerCase(), known));
    if (meant) refuse(name, `has the unknown key "${key}". Did you mean "${meant}"?`);
  }
  return server;
}

function refuse(server: string, why: string): never {
  throw new UsageError(`the MCP server \`${server}\` ${why}`);
}

function readFile(path: string, shown: string): McpEntry[] {
  const file = table.safeParse(parseJson(readTextFile(path, shown), shown)).data;
  const servers = file && ('mcpServers' in file ? table.safeParse(file.mcpServers ?? {}).data : bare(file));
  if (!servers) throw new UsageError(`${shown} is not valid: it needs an object with a key for each server`);
  return Object.entries(servers).map(([name, written]) => ({ name, folder: dirname(path), written }));
}

/** With no wrapper, as in a plugin's file, servers stand beside keys such as `$schema`. */
function bare(file: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(file).filter(([, value]) => table.safeParse(value).success));
}

function parseJson(text: string, shown: string): unknown {
  try {
    // A byte order mark counts as white space here.
    return JSON.parse(text.trimStart() || '{}');
  } catch (error) {
    // The parser may quote the text, and that may hold a key.
    const reason = (error as Error).message.replace(/, (\.\.\.)?".*/s, '');
    throw new UsageError(`${shown} is not valid JSON: ${reason}`);
  }
}
