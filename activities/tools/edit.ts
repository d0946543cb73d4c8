import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { readBytes } from '../sandbox/files';
import { replaceFile, type Replacement } from './replace-file';
import type { Tool } from './tool';

const input = z.object({
  file_path: z.string().min(1),
  old_string: z.string().min(1),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});

type Input = z.infer<typeof input>;

export const edit: Tool<Input> = {
  name: 'edit',
  description:
    'Replace text in a file. old_string must match exactly, indentation included, and must occur once unless replace_all is set.',
  input,
  readOnly: false,
  subject: ({ file_path }) => file_path,
  run: (request, context) =>
    replaceFile(request.file_path, context, (path) => edited(readBytes(path), request)),
};

function edited(bytes: Buffer, { file_path, old_string, new_string, replace_all }: Input): Replacement {
  if (!isUtf8(bytes)) throw new Error(`${file_path} is not UTF-8 text, and an edit would damage it.`);
  const text = bytes.toString();
  // `read` shows no carriage returns, so the model writes none.
  const withCrlf = (part: string): string => part.replace(/\r?\n/g, '\r\n');
  const isCrlf = text.includes('\r\n') && text.includes(withCrlf(old_string));
  const pieces = text.split(isCrlf ? withCrlf(old_string) : old_string);
  const count = pieces.length - 1;
  if (count === 0)
    throw new Error(`old_string is not in ${file_path}. Read the file again, and copy the text exactly.`);
  if (count > 1 && !replace_all)
    throw new Error(
      `old_string occurs ${count} times in ${file_path}. Give more of its surroundings, or set replace_all.`,
    );
  return {
    text: pieces.join(isCrlf ? withCrlf(new_string) : new_string),
    report: `Edited ${file_path}${count > 1 ? ` in ${count} places` : ''}.`,
  };
}
