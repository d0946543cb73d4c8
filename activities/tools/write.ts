import { z } from 'zod';
import { replaceFile } from './replace-file';
import type { Tool } from './tool';

const input = z.object({ file_path: z.string().min(1), content: z.string() });

export const write: Tool<z.infer<typeof input>> = {
  name: 'write',
  description: 'Create a file, with any folders that it needs, or replace all of one.',
  input,
  readOnly: false,
  subject: ({ file_path }) => file_path,
  run: ({ file_path, content }, context) =>
    replaceFile(file_path, context, () => ({ text: content, report: `Wrote ${file_path}.` })),
};
