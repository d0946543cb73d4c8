/** The steps that the language itself names, in lower case. `steps/index.ts` says how each is compiled. */
export const BUILT_IN_STEPS = [
  'bash',
  'sh',
  'mcp',
  'tenuto',
  '@ask-human',
  '@call',
  '@fail',
  '@notify',
  '@stop',
  '@value',
  '@wait',
] as const;

export const CLEAN_TREE_GUARD = 'require-clean-working-tree';
