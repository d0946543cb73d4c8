import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { readBytes } from '../sandbox/files';
import { encodingOf } from './encodings';
import { replaceFile, type Replacement } from './replace-file';
import { replaceText } from './replace-text';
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
  // Source code may hold a NUL.
  const encoding = encodingOf(bytes) ?? (isUtf8(bytes) ? 'UTF-8' : undefined);
  if (!encoding) throw new Error(`${file_path} is not text, and an edit would damage it.`);
  const { bytes: content, count } = replaceText(bytes, encoding, {
    file: file_path,
    before: old_string,
    after: new_string,
  });
  if (count === 0 && old_string.includes('\ufffd'))
    throw new Error(
      `old_string is not in ${file_path}. A \ufffd stands for a byte that is not text: edit around it.`,
    );
  if (count === 0)
    throw new Error(`old_string is not in ${file_path}. Read the file again, and copy the text exactly.`);
  if (count > 1 && !replace_all)
    throw new Error(
      `old_string occurs ${count} times in ${file_path}. Give more of its surroundings, or set replace_all.`,
    );
  return {
    content,
    change: { removed: old_string, added: new_string },
    report: `Edited ${file_path}${count > 1 ? ` in ${count} places` : ''}.`,
  };
}
