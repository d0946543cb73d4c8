import { join, relative } from 'node:path';
import { namesIn } from '../../storage/files';
import { allowLine } from './allow-line';
import { realPath } from './paths';
import type { Policy } from './policy';

/** A test runner loads such a file without a word, and a hidden one looks empty. So no output would name it. */
export function hiddenTestSettings(policy: Policy, folder: string): string | undefined {
  const path = namesIn(folder)
    .filter((name) => /^\.env\.(test|ci)/.test(name))
    .map((name) => realPath(join(folder, name)))
    .find((one) => policy.accessTo(one) === 'none');
  if (!path) return undefined;
  const shown = relative(policy.site.repository?.root ?? policy.site.project, path);
  return `The sandbox shows ${shown} as empty, since it may hold secrets. ${allowLine('read', shown)}`;
}
