import { z } from 'zod';
import { permitted, readBytes } from '../sandbox/files';
import { entryAt } from '../sandbox/paths';
import type { Sandbox } from '../sandbox/sandbox';
import { encodingOf } from './encodings';
import { abridged } from './long-output';
import { type Found, includeIgnored, ripgrep, type Search, shownPath } from './ripgrep';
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
/** A pattern that may match a character outside ASCII, and so depends on a file's encoding. */
const BEYOND_ASCII = /[^ -~]|(?<!\\)\.|\\[wWSDpPxu]|\[\^/;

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
    const { lines, notes } = await (BEYOND_ASCII.test(pattern) ? inBothEncodings : ripgrep)(sandbox, {
      root,
      options,
      withIgnored: include_ignored,
    });
    const matches = lines
      .sort((left, right) => Number(left.path > right.path) - Number(left.path < right.path))
      .map((line) => `${shownPath(line.path, sandbox)}:${line.rest}`);
    return { content: abridged([...matches, ...notes].join('\n'), call) || 'No matches.' };
  },
};

/** ripgrep takes every file with no BOM to have one encoding. So it searches twice, and each file counts in its own. */
async function inBothEncodings(sandbox: Sandbox, search: Search): Promise<Found> {
  const [usual, legacy] = await Promise.all([
    ripgrep(sandbox, search),
    ripgrep(sandbox, { ...search, options: [...search.options, '--encoding=windows-1252'] }),
  ]);
  if (usual.notes.length > 0) return usual;
  const keyOf = ({ path, rest }: Found['lines'][number]): string => `${path}\0${rest}`;
  const known = new Set(usual.lines.map(keyOf));
  const differing = new Set(legacy.lines.filter((line) => !known.has(keyOf(line))).map(({ path }) => path));
  const legacyFiles = new Set([...differing].filter(isWindows1252));
  return {
    lines: [
      ...usual.lines.filter(({ path }) => !legacyFiles.has(path)),
      ...legacy.lines.filter(({ path }) => legacyFiles.has(path)),
    ],
    notes: legacyFiles.size > 0 ? legacy.notes : [],
  };
}

function isWindows1252(path: string): boolean {
  try {
    return encodingOf(readBytes(path)) === 'Windows-1252';
  } catch {
    // It is gone, or too large to read.
    return false;
  }
}
