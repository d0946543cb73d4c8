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

const texts = z.array(z.string()).nullish();
const schema = z.object({
  permissions: z
    .object({ deny: texts, ask: texts, allow: texts.catch([]), defaultMode: z.enum(MODES).nullish() })
    .nullish(),
  // Some people have it here.
  defaultMode: z.enum(MODES).optional().catch(undefined),
  hooks: z.unknown().optional(),
  disableAllHooks: z.boolean().optional(),
  allowManagedHooksOnly: z.boolean().optional(),
  allowManagedPermissionRulesOnly: z.boolean().optional(),
  deniedMcpServers: z.array(z.object({ serverName: z.string().optional() })).optional(),
  allowedMcpServers: z.unknown().optional(),
  sandbox: z
    .object({
      filesystem: z.object({ denyRead: texts, denyWrite: texts }).optional(),
      network: z.object({ deniedDomains: texts }).optional(),
    })
    .optional()
    .catch(undefined),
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
  const setting = (mode: string): string | undefined =>
    modes.find((file) => file && modeOf(file) === mode)?.file;

  const areHooksOff = isOn(trusted, 'disableAllHooks') || isOn(managed, 'allowManagedHooksOnly');
  const withHooks = isOn(managed, 'disableAllHooks') ? [] : areHooksOff ? managed : files;
  const mayAllow = isOn(managed, 'allowManagedPermissionRulesOnly') ? managed : trusted;
  return {
    deny: files.flatMap((one) => rulesOf(one, deniedBy(one))),
    ask: files.flatMap((one) => rulesOf(one, one.permissions?.ask ?? [])),
    allow: mayAllow.flatMap(allowedBy),
    hooks: withHooks.flatMap(({ hooks, file, root }) =>
      parseHooks(hooks, file).map((hook) => ({ ...hook, folder: root === places.config ? undefined : root })),
    ),
    areHooksOff,
    plan: setting('plan'),
    dontAsk: setting('dontAsk'),
    others: files.flatMap(othersOf),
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

function deniedBy({ permissions, sandbox, deniedMcpServers = [] }: SettingsFile): string[] {
  // In these lists, one `/` is the root of the file system, and a relative path starts where `/` does in a rule.
  const onPaths = (tool: string, paths?: string[] | null): string[] =>
    (paths ?? []).map((path) => `${tool}(${/^(~|\/\/)/.test(path) ? path : `/${path}`})`);
  return [
    ...(permissions?.deny ?? []),
    ...onPaths('Read', sandbox?.filesystem?.denyRead),
    ...onPaths('Edit', sandbox?.filesystem?.denyWrite),
    ...deniedMcpServers.flatMap(({ serverName }) => (serverName ? `mcp__${serverName}` : [])),
  ];
}

/** One that cannot be read allows nothing, so it need not stop a run. */
function allowedBy(source: SettingsFile): ToolRule[] {
  return rulesOf(
    source,
    source.permissions?.allow?.filter((entry) => /^\w[\w*-]*(\(.*\))?$/s.test(entry)) ?? [],
  );
}

function othersOf({ file, sandbox, allowedMcpServers, deniedMcpServers = [] }: SettingsFile): string[] {
  return [
    sandbox?.network?.deniedDomains?.length && 'sandbox.network.deniedDomains',
    allowedMcpServers !== undefined && 'allowedMcpServers',
    deniedMcpServers.some(({ serverName }) => !serverName) && 'deniedMcpServers',
  ].flatMap((key) => (key ? `\`${key}\` in ${file}` : []));
}
