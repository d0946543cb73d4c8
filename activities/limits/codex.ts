import { basename, join } from 'node:path';
import { isCodexRule } from '../../project/limits/codex-settings';
import type { Limits } from '../../project/limits/read';
import { fatal } from '../context';
import { textAt } from '../sandbox/packages/settings';

/** The setting that has `codex` apply a repository's rules. It reads them only in a folder that it trusts. */
export function codexTrust(limits: Limits | undefined, ignoresRules: boolean): string[] {
  const rules = limits ? [...limits.deny, ...limits.ask].filter(isCodexRule) : [];
  if (!limits || rules.length === 0) return [];
  const { places } = limits;
  for (const { file, root } of rules) {
    const path = join(root, '.codex', 'rules', basename(file));
    if (ignoresRules)
      throw fatal(
        `a limit cannot be kept: with no sandbox, \`codex\` cannot apply both ${file} and a list of tools`,
      );
    if (textAt(places.copy(path)) !== textAt(path))
      throw fatal(
        `a limit cannot be kept: \`codex\` reads the worktree's copy of ${file}, which differs from yours. Commit yours`,
      );
  }
  const trusted = places.folders.map(
    (folder) => `${JSON.stringify(places.copy(folder))}={trust_level="trusted"}`,
  );
  return [`projects={${trusted.join()}}`];
}
