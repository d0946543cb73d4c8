import { join } from 'node:path';
import type { Hook } from '../../dsl/compiled-flow';
import { canRun, hookSettings } from '../../project/limits/hooks';
import type { Limits } from '../../project/limits/read';
import type { ToolRule } from '../../project/limits/rules';
import { shellWord } from '../../protocol/shell';
import { DIST } from '../../storage/package';
import { textAt } from '../sandbox/packages/settings';
import { entryAt } from '../sandbox/paths';
import { hookScript } from './hook-command';
import { filesNamedBy, isScript } from './hook-files';
import { PathRules } from './paths';

const GRANT_HOOK = join(DIST, 'activities', 'limits', 'grant-hook-main.js');

/**
 * The limits as settings for `claude`. By itself it reads only those of its working folder, so it would miss the
 * project's in a subfolder, and trust an agent's copy in a worktree. It also skips a file that has a comment.
 */
export function claudeSettings(limits: Limits, tools?: string[]): object | undefined {
  const { deny, ask, only } = limits;
  const hooks = [...runnable(limits), ...grantHooks(tools)];
  if (deny.length + ask.length + hooks.length === 0 && !only) return undefined;
  return {
    permissions: {
      deny: entriesOf(deny, limits),
      ask: entriesOf(ask, limits),
      allow: entriesOf(only?.allow ?? [], limits, true),
    },
    ...(hooks.length > 0 && { disableAllHooks: false, hooks: hookSettings(hooks) }),
  };
}

/** With absolute paths, since a relative one would start from the file that holds these settings. */
function entriesOf(rules: ToolRule[], { places }: Limits, isGrant = false): string[] {
  const { all } = new PathRules(rules, places, { isGrant });
  const onPaths = all
    // Its rules cannot leave a part open, so one that does is left to the sandbox.
    .filter(
      ({ isException, sparesProject, openings }) => !isException && !sparesProject && openings.length === 0,
    )
    .flatMap(({ globs, use }) =>
      globs.flatMap(({ folder, pattern }) =>
        [folder, places.copy(folder)].map(
          (one) => `${use === 'read' ? 'Read' : 'Edit'}(/${join(one.replace(/[[\]*?]/g, '\\$&'), pattern)})`,
        ),
      ),
    );
  const others = rules.filter((rule) => !all.some((one) => one.rule === rule)).map(({ text }) => text);
  return [...new Set([...others, ...onPaths])];
}

/** It runs a handler once, however many of its settings have it. So one that it finds by itself stays as it is. */
function runnable({ hooks, places }: Limits): Hook[] {
  const own = [
    join(places.config, 'settings.json'),
    join(places.copy(places.cwd), '.claude', 'settings.json'),
  ]
    .map(textAt)
    .join();
  const isAtHome = places.copy(places.cwd) === places.project;
  return hooks.map((hook) => {
    const { args, ...handler } = hook.handler;
    const lacksScript = filesNamedBy(hook, places).some(
      (path) => isScript(path) && !entryAt(places.copy(path)),
    );
    const isItsOwn =
      (isAtHome && hook.folder === places.project) ||
      (own.includes(JSON.stringify(handler.command)) && !lacksScript);
    return isItsOwn || !canRun(hook)
      ? hook
      : { ...hook, handler: { ...handler, command: hookScript(hook, places) } };
  });
}

/** For the tools of which the agent may use only a part. */
function grantHooks(tools: string[] = []): Hook[] {
  const limited = tools.flatMap((tool) => /^(Bash|Edit|Write)\(/.exec(tool)?.[1] ?? []);
  if (limited.length === 0) return [];
  const grants = tools.filter((tool) => /^(Bash|Edit|Write)(\(.*\))?$/is.test(tool));
  const command = `${[process.execPath, GRANT_HOOK, ...grants].map(shellWord).join(' ')} || exit 2`;
  return [
    {
      event: 'PreToolUse',
      matcher: [...new Set(limited)].join('|'),
      file: '',
      handler: { type: 'command', command },
    },
  ];
}
