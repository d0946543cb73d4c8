import { z } from 'zod';
import type { Hook } from '../../dsl/compiled-flow';
import { describeIssues } from '../../protocol/schemas';
import { UsageError } from '../errors';
import { parseRules } from './rules';

/** Those that the built-in agent runs. */
export const TOOL_EVENTS = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'];

const LIST_OF_NAMES = /^[\w\s,|-]+$/;

const handler = z
  .looseObject({
    type: z.string(),
    command: z.string().optional(),
    args: z.array(z.string()).optional(),
    if: z.string().optional(),
    timeout: z.number().positive().optional(),
    async: z.boolean().optional(),
    asyncRewake: z.boolean().optional(),
    shell: z.string().optional(),
  })
  .refine(({ type, command }) => type !== 'command' || command, 'it has no `command`');

const groups = z.array(
  z.object({
    matcher: z.string().refine(isMatcher, 'it is not a regular expression').nullish(),
    hooks: z.array(handler),
  }),
);

/** Reads the `hooks` of a settings file or an agent file. A fault matters only under a tool's event. */
export function parseHooks(data: unknown, file: string): Hook[] {
  const events = z.record(z.string(), z.unknown()).nullish().safeParse(data);
  if (events.error && !(Array.isArray(data) && data.length === 0))
    throw new UsageError(`${file}: \`hooks\` must be a map of events, such as \`PreToolUse\``);
  return Object.entries(events.data ?? {}).flatMap(([written, value]) => {
    const toolEvent = TOOL_EVENTS.find(
      (name) => name.toLowerCase() === written.replace(/[-_]/g, '').toLowerCase(),
    );
    const { data: found = [], error } = groups.safeParse(value ?? []);
    if (error && toolEvent) throw new UsageError(`${file}: hooks.${written}: ${describeIssues(error)}`);
    return found.flatMap(({ matcher, hooks }) =>
      hooks.map((one) => {
        parseRules([one.if ?? ''], { file, root: '' });
        return { event: toolEvent ?? written, matcher: matcher ?? '', file, handler: one };
      }),
    );
  });
}

/** The reverse of `parseHooks`. */
export function hookSettings(hooks: Hook[]): Record<string, object[]> {
  const events: Record<string, object[]> = {};
  for (const { event, matcher, handler } of hooks) (events[event] ??= []).push({ matcher, hooks: [handler] });
  return events;
}

/** `tool` is Claude Code's name for it. */
export function isHookFor({ matcher }: Hook, tool: string): boolean {
  if (matcher === '' || matcher === '*') return true;
  if (!LIST_OF_NAMES.test(matcher)) return new RegExp(matcher).test(tool);
  return matcher.split(/[,|]/).some((name) => name.trim() === tool);
}

export function canRun({ handler: { type, shell } }: Hook): boolean {
  return type === 'command' && shell !== 'powershell';
}

/** Claude Code does not wait for such a hook, so it decides nothing. */
export function isAdvisory({ handler }: Hook): boolean {
  return handler.async === true || handler.asyncRewake === true;
}

export function showHook({ event, matcher, file }: Hook): string {
  return `the ${event} hook${matcher && ` for \`${matcher}\``} in ${file}`;
}

function isMatcher(matcher: string): boolean {
  try {
    return matcher === '*' || Boolean(new RegExp(matcher));
  } catch {
    return false;
  }
}
