import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { isSlip } from '../dsl/spelling';
import { UsageError } from './errors';
import { displayPath, projectFolders } from './folders';
import { readTextFile } from './text-files';
import type { Variables } from './variables';

const PLACEHOLDER = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

const texts = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));

/** Other keys belong to other programs that read the same file. */
const entrySchema = z
  .looseObject({
    type: z.string().optional(),
    command: z.string().min(1).optional(),
    args: z.array(z.string()).default([]),
    env: texts.default({}),
    url: z.string().min(1).optional(),
    headers: texts.default({}),
  })
  .refine(({ command, url }) => command ?? url, 'a server needs a "command" or a "url"');

/** With a typo in one of these, the server would start without it. */
const OPTIONAL_KEYS = ['args', 'env', 'headers'];

const fileSchema = z.object({ mcpServers: z.record(z.string(), entrySchema) });

/** A server as `.mcp.json` has it, with its placeholders. */
export interface McpEntry extends z.infer<typeof entrySchema> {
  name: string;
  /** Where that file is. */
  folder: string;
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

export function findMcpEntry(name: string, entries: McpEntry[]): McpEntry {
  const entry = entries.find((entry) => entry.name === name);
  if (entry) return entry;
  const known = entries.map((entry) => entry.name).join(', ');
  throw new UsageError(
    `there is no MCP server called \`${name}\` in .mcp.json${known && `. There are: ${known}`}`,
  );
}

/** Puts the variables in. `used` has those that it took, so that messages can leave their values out. */
export function addressOf(entry: McpEntry, given: Variables): McpAddress & { used: Variables } {
  const { name, folder, command, url, type = command ? 'stdio' : 'http' } = entry;
  const variables = new Map(Object.entries({ ...given, CLAUDE_PROJECT_DIR: folder }));
  const used: Variables = {};
  const refuse = (why: string): never => {
    throw new UsageError(`the MCP server \`${name}\` ${why}`);
  };
  for (const key of Object.keys(entry).filter((key) => !OPTIONAL_KEYS.includes(key))) {
    const meant = OPTIONAL_KEYS.find(
      (known) => known === key.toLowerCase() || isSlip(key.toLowerCase(), known),
    );
    if (meant) refuse(`has the unknown key "${key}". Did you mean "${meant}"?`);
  }
  const expand = (text: string): string =>
    text.replace(PLACEHOLDER, (_, variable: string, fallback?: string) => {
      const value = variables.get(variable);
      if (value) return (used[variable] = value);
      return (
        fallback ?? value ?? refuse(`needs ${variable}. Export it, or put it in the project's .env file`)
      );
    });
  const expandAll = (table: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(table).map(([key, text]) => [key, expand(text)]));

  if (type === 'stdio') {
    const program = expand(command ?? refuse('needs a "command"'));
    return {
      type,
      command: program,
      args: entry.args.map(expand),
      env: expandAll(entry.env),
      cwd: folder,
      used,
    };
  }
  if (!['http', 'streamable-http', 'sse'].includes(type))
    refuse(`has the type \`${type}\`, which is none of stdio, http and sse`);
  const address = expand(url ?? refuse('needs a "url"'));
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    refuse(`needs an http or https URL, not ${url}`);
  return { type: type === 'sse' ? type : 'http', url: address, headers: expandAll(entry.headers), used };
}

function readFile(path: string, shown: string): McpEntry[] {
  const { data, error } = fileSchema.safeParse(parseJson(readTextFile(path, shown), shown));
  if (error) throw new UsageError(`${shown} is not valid:\n${z.prettifyError(error)}`);
  return Object.entries(data.mcpServers).map(([name, entry]) => ({ ...entry, name, folder: dirname(path) }));
}

function parseJson(text: string, shown: string): unknown {
  try {
    return JSON.parse(text.replace(/^\ufeff/, ''));
  } catch (error) {
    // The parser may quote the text, and that may hold a key.
    const reason = (error as Error).message.replace(/, (\.\.\.)?".*/s, '');
    throw new UsageError(`${shown} is not valid JSON: ${reason}`);
  }
}
