import { join } from 'node:path';
import type { Hook } from '../../dsl/compiled-flow';
import { hookSettings } from '../../project/limits/hooks';
import type { Limits } from '../../project/limits/read';
import type { ToolRule } from '../../project/limits/rules';
import { textAt } from '../sandbox/packages/settings';
import { hookCommand } from './hook-command';
import { PathRules } from './paths';

/**
 * The limits as settings for `claude`. By itself it reads only those of its working folder, so it would miss the
 * project's in a subfolder, and trust an agent's copy in a worktree. It also skips a file that has a comment.
 */
export function claudeSettings(limits: Limits): object | undefined {
  const { deny, ask, only, hooks } = limits;
  if (deny.length + ask.length + hooks.length === 0 && !only) return undefined;
  return {
    permissions: { deny: entriesOf(deny, limits), ask: entriesOf(ask, limits), allow: entriesOf(only?.allow ?? [], limits, true) },
    ...(hooks.length > 0 && { disableAllHooks: false, hooks: hookSettings(runnable(limits)) }),
  };
}

/** With absolute paths, since a relative one would start from the file that holds these settings. */
function entriesOf(rules: ToolRule[], { places }: Limits, isGrant = false): string[] {
  const { all } = new PathRules(rules, places, { isGrant });
  const onPaths = all
    .filter(({ isException, sparesProject }) => !isException && !sparesProject)
    .flatMap(({ globs, use }) =>
      globs.flatMap(({ folder, pattern }) =>
        [folder, places.copy(folder)].map((one) => `${use === 'read' ? 'Read' : 'Edit'}(/${join(one.replace(/[[\]*?]/g, '\\$&'), pattern)})`),
      ),
    );
  const others = rules.filter((rule) => !all.some((one) => one.rule === rule)).map(({ text }) => text);
  return [...new Set([...others, ...onPaths])];
}

/** It runs a handler once, however many of its settings have it. So one that it finds by itself stays as it is. */
function runnable({ hooks, places }: Limits): Hook[] {
  const own = textAt(join(places.copy(places.cwd), '.claude', 'settings.json'));
  return hooks.map((hook) =>
    own.includes(JSON.stringify(hook.handler.command ?? '')) ? hook : { ...hook, handler: hookCommand(hook.handler, places) },
  );
}
