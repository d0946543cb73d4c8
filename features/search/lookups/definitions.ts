import { z } from 'zod';
import { QUESTIONS } from '../graph/questions';
import { MODES } from '../ranking/rank';

/** The tools as a model is told of them, be it Tenuto's agent, an agent program or a client of `tenuto mcp`. */
export const LOOKUPS = {
  search: {
    description:
      'Find code by what it does or by its name, and get the best passages with their lines. Start with this when you ' +
      'do not know where something is. For every match of an exact text, use grep.',
    input: z.object({
      query: z.string().min(1).describe('Words or identifiers, such as: retry a failed payment'),
      path: z.string().optional().describe('Only in this folder'),
      limit: z.int().min(1).max(50).optional().describe('Default: 6'),
      mode: z.enum(MODES).optional(),
    }),
  },
  outline: {
    description:
      "List a source file's classes, functions and types with their lines, so that you can read only the part you need.",
    input: z.object({ file_path: z.string().min(1) }),
  },
  code: {
    description:
      'Ask the graph of the code who calls a symbol, what it calls, what a file imports, or what a change to it may affect. ' +
      'It misses calls that are only known at run time, so confirm with grep before you delete or rename.',
    input: z.object({
      question: z.enum(QUESTIONS),
      target: z
        .string()
        .min(1)
        .describe('A symbol or a file, such as Cart.total, src/cart.ts or src/cart.ts:total'),
    }),
  },
};

export type LookupName = keyof typeof LOOKUPS;
export type LookupInput<Name extends LookupName> = z.infer<(typeof LOOKUPS)[Name]['input']>;
