import { z } from 'zod';
import { permitted } from '../sandbox/files';
import { entryAt } from '../sandbox/paths';
import { abridged } from './long-output';
import { includeIgnored, ripgrep, shownPath } from './ripgrep';
import type { Tool } from './tool';

const FORMAT = [
  '--null',
  '--with-filename',
  '--line-number',
  '--no-heading',
  '--no-context-separator',
  '--crlf',
];
const LONG_LINES = ['--max-columns=500', '--max-columns-preview'];

const input = z.object({
  pattern: z.string().min(1),
  path: z.string().optional().describe('A file or a folder. Default: the working folder'),
  glob: z.string().optional().describe('Only files that match, such as *.ts'),
  ignore_case: z.boolean().optional(),
  context: z.int().min(0).max(50).optional().describe('Lines to show around each match'),
  files_only: z.boolean().optional().describe('List the files, each with its number of matching lines'),
  include_ignored: includeIgnored,
});

export const grep: Tool<z.infer<typeof input>> = {
  name: 'grep',
  description: 'Search the contents of files for a regular expression, with ripgrep. Gives path:line:text.',
  input,
  readOnly: true,
  subject: ({ pattern }) => pattern,
  async run({ pattern, path = '.', glob, ignore_case, context = 0, files_only, include_ignored }, call) {
    const { sandbox } = call;
    const root = permitted(sandbox.policy, path, 'read');
    if (!entryAt(root)) throw new Error(`${path} does not exist.`);
    const options = [
      ...FORMAT,
      ...LONG_LINES,
      '--engine=auto',
      `--regexp=${pattern}`,
      files_only ? '--count' : `--context=${context}`,
      ...(glob ? [`--glob=${glob}`] : []),
      ...(ignore_case ? ['--ignore-case'] : []),
    ];
    const { lines, notes } = await ripgrep(sandbox, { root, options, withIgnored: include_ignored });
    const matches = lines
      .sort((left, right) => Number(left.path > right.path) - Number(left.path < right.path))
      .map((line) => `${shownPath(line.path, sandbox)}:${line.rest}`);
    return { content: abridged([...matches, ...notes].join('\n'), call) || 'No matches.' };
  },
};
