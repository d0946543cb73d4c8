import { z } from 'zod';
import type { Tool } from './tool';

const input = z.object({
  question: z.string().trim().min(1).max(10_000),
  choices: z
    .array(z.string().min(1).max(500))
    .max(20)
    .optional()
    .describe('If the answer must be one of a few'),
});

export const askHuman: Tool<z.infer<typeof input>> = {
  name: 'ask_human',
  description:
    'Ask a person, and wait for the answer, which may take hours. They have not seen your work, so say all that they need. ' +
    'Ask only for a decision or a fact that you cannot find out or sensibly assume.',
  input,
  readOnly: true,
  subject: ({ question }) => question,
  question: ({ question, choices }) => ({ prompt: question, ...(choices?.length && { choices }) }),
  run: () => Promise.reject(new Error('A question is answered by the run, not by a tool.')),
};
