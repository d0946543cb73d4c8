import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { UsageError } from '../errors';
import { filesIn } from '../folders';
import { readTextFile } from '../text-files';
import type { Places } from './places';
import { parseRules, type ToolRule } from './rules';

/** Each word of a command, or the choices for it. */
const pattern = z.array(z.union([z.string(), z.array(z.string())])).min(1);
const PATTERN = /^\s*(\[(?:[^[\]]|\[[^\]]*\])*\])|\bpattern\s*=\s*(\[(?:[^[\]]|\[[^\]]*\])*\])/;
const DECISION = /\bdecision\s*=\s*(?:["'](\w+)["'])?/;
const STRING_OR_COMMENT = /("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|#.*/g;

export interface CodexLimits {
  deny: ToolRule[];
  ask: ToolRule[];
  /** The file that says so. */
  readOnly?: string;
}

export function isCodexRule({ file }: ToolRule): boolean {
  return file.endsWith('.rules');
}

/** What a repository's `.codex` folder forbids. */
export function readCodexSettings(places: Places): CodexLimits {
  const folders = places.folders
    .filter((folder) => folder !== places.home)
    .map((folder) => join(folder, '.codex'));
  const rules = folders
    .flatMap((folder) => filesIn(join(folder, 'rules'), '*.rules'))
    .flatMap((path) => prefixRules(path, places.show(path)));
  const deciding = (wanted: string): ToolRule[] => rules.filter(({ decision }) => decision === wanted);
  const config = folders
    .map((folder) => join(folder, 'config.toml'))
    .find((path) => existsSync(path) && isReadOnly(path, places.show(path)));
  return { deny: deciding('forbidden'), ask: deciding('prompt'), readOnly: config && places.show(config) };
}

function isReadOnly(path: string, file: string): boolean {
  const text = readTextFile(path, file).replace(/^\ufeff/, '');
  try {
    const { sandbox_mode: mode, default_permissions: profile } = parseToml(text);
    return mode === 'read-only' || profile === ':read-only';
  } catch (error) {
    throw new UsageError(`${file}: ${(error as Error).message.replace(/\n.*/s, '')}`);
  }
}

/** The file is a Starlark program. Only calls of `prefix_rule` with plain values can be read without running it. */
function prefixRules(path: string, file: string): (ToolRule & { decision: string })[] {
  const text = readTextFile(path, file).replace(STRING_OR_COMMENT, '$1');
  return text
    .split(/\bprefix_rule\s*\(/)
    .slice(1)
    .flatMap((call) => {
      const [, decision] = DECISION.exec(call) ?? ['', 'allow'];
      if (decision === 'allow') return [];
      const [, first, named] = PATTERN.exec(call) ?? [];
      const { data: words } = pattern.safeParse(quotedList(first ?? named ?? ''));
      if (!words || (decision !== 'forbidden' && decision !== 'prompt'))
        throw new UsageError(
          `${file}: Tenuto can read a \`prefix_rule\` only if its \`pattern\` and \`decision\` are written out`,
        );
      const prefixes = words.reduce<string[]>(
        (starts, choices) => starts.flatMap((start) => [choices].flat().map((word) => `${start}${word} `)),
        [''],
      );
      const entries = prefixes.map((prefix) => `Bash(${prefix}*)`);
      return parseRules(entries, { file, root: join(path, '../../..') }).map((rule) => ({
        ...rule,
        decision,
      }));
    });
}

/** YAML reads such a list as Starlark does, but would take a variable's name for text. */
function quotedList(text: string): unknown {
  const hasNames = /\w/.test(text.replace(STRING_OR_COMMENT, ''));
  return hasNames ? undefined : parseDocument(text.replace(/\s+/g, ' ')).toJS();
}
