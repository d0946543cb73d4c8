import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { z } from 'zod';
import type { Hook } from '../../dsl/compiled-flow';
import { describeIssues } from '../../protocol/schemas';
import { UsageError } from '../errors';
import { filesIn } from '../folders';
import { readTextFile } from '../text-files';
import { parseHooks } from './hooks';
import type { Places } from './places';
import { parseRules, type Source, type ToolRule } from './rules';

const MANAGED =
  process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

export const MODES = [
  'default',
  'manual',
  'acceptEdits',
  'auto',
  'bypassPermissions',
  'dontAsk',
  'plan',
] as const;

/** A made-up name such as `allowEdits` is common, and is plainly no limit. */
export const modeSchema = z.preprocess(
  (mode) => (typeof mode === 'string' && /^(allow|accept|bypass)/i.test(mode) ? 'default' : mode),
  z.enum(MODES),
);

const texts = z.array(z.string()).nullish();
const sandboxSchema = z.object({
  filesystem: z
    .object({
      denyRead: texts,
      denyWrite: texts,
      allowRead: texts,
      allowManagedReadPathsOnly: z.boolean().nullish(),
    })
    .nullish(),
  network: z.object({ deniedDomains: texts }).nullish(),
  credentials: z
    .object({
      files: z.array(z.object({ path: z.string() })).nullish(),
      envVars: z.array(z.unknown()).nullish(),
    })
    .nullish(),
});
const schema = z.object({
  permissions: z
    .object({
      deny: texts,
      ask: texts,
      allow: texts.catch([]),
      defaultMode: modeSchema.nullish(),
      blockReadsOutsideWorkingDirectories: z.boolean().nullish(),
    })
    .nullish(),
  // Some people have it here.
  defaultMode: modeSchema.optional().catch(undefined),
  hooks: z.unknown().optional(),
  disableAllHooks: z.boolean().optional(),
  allowManagedHooksOnly: z.boolean().optional(),
  allowManagedPermissionRulesOnly: z.boolean().optional(),
  deniedMcpServers: z.array(z.object({ serverName: z.string().optional() })).optional(),
  disabledMcpjsonServers: texts,
  allowedMcpServers: z.unknown().optional(),
  enabledPlugins: z.union([z.record(z.string(), z.unknown()), z.array(z.string())]).nullish(),
  // Some people write only `true` or `false`, which names no limit.
  sandbox: z.preprocess((value) => (typeof value === 'boolean' ? undefined : value), sandboxSchema.nullish()),
});

interface SettingsFile extends Source, z.infer<typeof schema> {
  /** An agent that works higher up can write a subfolder's settings, so those can only add limits. */
  scope: 'managed' | 'own' | 'subfolder';
}

export interface SettingsLimits {
  deny: ToolRule[];
  ask: ToolRule[];
  allow: ToolRule[];
  hooks: Hook[];
  areHooksOff: boolean;
  /** The files that set these modes. */
  plan?: string;
  dontAsk?: string;
  /** `plan` is the user's own habit, and no setting of the repository. */
  isPlanPersonal: boolean;
  /** The limits that only Claude Code itself can apply. */
  others: string[];
}

/** What Claude Code's managed, user, project and local settings forbid. */
export function readClaudeSettings(places: Places, managedFolder = MANAGED): SettingsLimits {
  const files = settingsFiles(places, managedFolder);
  const managed = files.filter(({ scope }) => scope === 'managed');
  const trusted = files.filter(({ scope }) => scope !== 'subfolder');
  const isOn = (
    among: SettingsFile[],
    key: 'disableAllHooks' | `allowManaged${'Hooks' | 'PermissionRules'}Only`,
  ): boolean => among.findLast((file) => file[key] !== undefined)?.[key] === true;
  const modeOf = (file: SettingsFile): string | undefined =>
    file.permissions?.defaultMode ?? file.defaultMode;
  const modes = [
    trusted.findLast(modeOf),
    files.findLast((file) => file.scope === 'subfolder' && modeOf(file)),
  ];
  const setting = (mode: string): SettingsFile | undefined =>
    modes.findLast((file) => file && modeOf(file) === mode);

  const areHooksOff = isOn(trusted, 'disableAllHooks') || isOn(managed, 'allowManagedHooksOnly');
  const withHooks = isOn(managed, 'disableAllHooks') ? [] : areHooksOff ? managed : files;
  const mayAllow = isOn(managed, 'allowManagedPermissionRulesOnly') ? managed : trusted;
  const isManagedOnly = managed.some(({ sandbox }) => sandbox?.filesystem?.allowManagedReadPathsOnly);
  const reopenedIn = (file: SettingsFile): ToolRule[] =>
    (isManagedOnly ? managed : [...new Set([...trusted, file])]).flatMap((one) =>
      rulesOf(one, onPaths('Read', one.sandbox?.filesystem?.allowRead)),
    );
  return {
    deny: files.flatMap((one) => [
      ...rulesOf(one, deniedBy(one)),
      ...rulesOf(one, onPaths('Read', one.sandbox?.filesystem?.denyRead)).map((rule) => ({
        ...rule,
        reopened: reopenedIn(one),
      })),
    ]),
    ask: files.flatMap((one) => rulesOf(one, one.permissions?.ask ?? [])),
    allow: mayAllow.flatMap(allowedBy),
    hooks: withHooks.flatMap(({ hooks, file, root }) =>
      parseHooks(hooks, file).map((hook) => ({ ...hook, folder: root === places.config ? undefined : root })),
    ),
    areHooksOff,
    plan: setting('plan')?.file,
    dontAsk: setting('dontAsk')?.file,
    isPlanPersonal: setting('plan')?.root === places.config,
    others: [...files.flatMap(othersOf), ...pluginsOf(withHooks)],
  };
}

/** Each overrides those before it. */
function settingsFiles(places: Places, managedFolder: string): SettingsFile[] {
  const { config, mainCheckout, project, cwd, checkout } = places;
  const read = (path: string, root: string, scope: SettingsFile['scope']): SettingsFile[] => {
    const file = places.show(path);
    return existsSync(path) ? [{ ...parseSettings(readTextFile(path, file), file), file, root, scope }] : [];
  };
  const inFolder = (folder: string, name: string): SettingsFile[] =>
    read(join(folder, '.claude', name), folder, folder === cwd && cwd !== project ? 'subfolder' : 'own');
  return [
    ...read(join(config, 'settings.json'), config, 'own'),
    ...places.folders.flatMap((folder) => inFolder(folder, 'settings.json')),
    ...(mainCheckout ? read(join(mainCheckout, '.claude', 'settings.local.json'), checkout, 'own') : []),
    ...places.folders.flatMap((folder) => inFolder(folder, 'settings.local.json')),
    ...[
      join(managedFolder, 'managed-settings.json'),
      ...filesIn(join(managedFolder, 'managed-settings.d'), '*.json'),
    ].flatMap((path) => read(path, project, 'managed')),
  ];
}

function parseSettings(content: string, file: string): z.infer<typeof schema> {
  const text = content.replace(/^\ufeff/, '');
  const faults: ParseError[] = [];
  const json: unknown = parse(text, faults, { allowTrailingComma: true, allowEmptyContent: true });
  const [fault] = faults;
  if (fault) {
    const line = text.slice(0, fault.offset).split('\n').length;
    throw new UsageError(`${file} is not valid JSON: ${printParseErrorCode(fault.error)} on line ${line}`);
  }
  const { data, error } = schema.safeParse(json ?? {});
  if (error) throw new UsageError(`${file}: ${describeIssues(error)}`);
  return data;
}

function rulesOf({ file, root }: Source, entries: string[]): ToolRule[] {
  return parseRules(entries, { file, root });
}

/** In the sandbox's lists, one `/` is the root of the file system, and a relative path starts where `/` does in a rule. */
function onPaths(tool: string, paths?: string[] | null): string[] {
  return (paths ?? []).map((path) => `${tool}(${/^(~|\/\/)/.test(path) ? path : `/${path}`})`);
}

function deniedBy({
  permissions,
  sandbox,
  deniedMcpServers = [],
  disabledMcpjsonServers,
}: SettingsFile): string[] {
  return [
    ...(permissions?.deny ?? []),
    ...onPaths(
      'Read',
      sandbox?.credentials?.files?.map(({ path }) => path),
    ),
    ...onPaths('Edit', sandbox?.filesystem?.denyWrite),
    ...deniedMcpServers.flatMap(({ serverName }) => (serverName ? `mcp__${serverName}` : [])),
    ...(disabledMcpjsonServers ?? []).map((name) => `mcp__${name.replace(/[^\w-]/g, '_')}`),
  ];
}

/** One that cannot be read allows nothing, so it need not stop a run. */
function allowedBy(source: SettingsFile): ToolRule[] {
  return rulesOf(
    source,
    source.permissions?.allow?.filter((entry) => /^\w[\w*-]*(\(.*\))?$/s.test(entry)) ?? [],
  );
}

function othersOf({
  file,
  permissions,
  sandbox,
  allowedMcpServers,
  deniedMcpServers = [],
}: SettingsFile): string[] {
  return [
    sandbox?.network?.deniedDomains?.length && 'sandbox.network.deniedDomains',
    sandbox?.credentials?.envVars?.length && 'sandbox.credentials.envVars',
    permissions?.blockReadsOutsideWorkingDirectories && 'permissions.blockReadsOutsideWorkingDirectories',
    allowedMcpServers !== undefined && 'allowedMcpServers',
    deniedMcpServers.some(({ serverName }) => !serverName) && 'deniedMcpServers',
  ].flatMap((key) => (key ? `\`${key}\` in ${file}` : []));
}

/** A later file can turn off a plugin that an earlier one enables. */
function pluginsOf(files: SettingsFile[]): string[] {
  const enabledIn = new Map<string, string>();
  for (const { file, enabledPlugins: plugins } of files) {
    const entries = Array.isArray(plugins)
      ? plugins.map((name) => [name, true] as const)
      : Object.entries(plugins ?? {});
    for (const [name, isOn] of entries)
      if (isOn) enabledIn.set(name, file);
      else enabledIn.delete(name);
  }
  return [...enabledIn].map(
    ([name, file]) => `any hooks of the plugin \`${name}\` (\`enabledPlugins\` in ${file})`,
  );
}
