import { isAbsolute, join, relative } from 'node:path';
import picomatch from 'picomatch';
import { z } from 'zod';
import { permitted } from '../sandbox/files';
import { entryAt } from '../sandbox/paths';
import { abridged } from './long-output';
import { includeIgnored, ripgrep, shownPath } from './ripgrep';
import type { Tool } from './tool';

const input = z.object({
  pattern: z.string().min(1).describe('Such as src/**/*.{ts,tsx}'),
  path: z
    .string()
    .optional()
    .describe('The folder that the pattern starts from. Default: the working folder'),
  include_ignored: includeIgnored,
});

export const glob: Tool<z.infer<typeof input>> = {
  name: 'glob',
  description: 'List the files whose paths match a glob pattern, newest first.',
  input,
  readOnly: true,
  subject: ({ pattern }) => pattern,
  async run({ pattern, path = '.', include_ignored }, call) {
    const { sandbox } = call;
    const { base, glob: rest } = picomatch.scan(pattern, { unescape: true });
    const root = permitted(sandbox.policy, isAbsolute(base) ? base : join(path, base), 'read');
    if (!entryAt(root)) return { content: 'No matches.' };
    const matches = picomatch(rest || '**', { dot: true });
    const { lines, notes } = await ripgrep(sandbox, {
      root,
      options: ['--files'],
      withIgnored: include_ignored,
      wants: (file) => file === root || matches(relative(root, file)),
    });
    const paths = lines
      .map((line) => ({ ...line, changedAt: entryAt(line.path)?.mtimeMs ?? 0 }))
      .sort((left, right) => right.changedAt - left.changedAt)
      .map((line) => shownPath(line.path, sandbox));
    return { content: abridged([...paths, ...notes].join('\n'), call) || 'No matches.' };
  },
};
