import { z } from 'zod';
import { readBytes } from '../sandbox/files';
import { BOM, decode, encode, encodingOf } from './encodings';
import { replaceFile, type Replacement } from './replace-file';
import { withCrlf } from './replace-text';
import type { Tool } from './tool';

const input = z.object({ file_path: z.string().min(1), content: z.string() });

type Input = z.infer<typeof input>;

export const write: Tool<Input> = {
  name: 'write',
  description: 'Create a file, with any folders that it needs, or replace all of one.',
  input,
  readOnly: false,
  subject: ({ file_path }) => file_path,
  run: (request, context) =>
    replaceFile(request.file_path, context, (path) => written(request, formerBytes(path))),
};

/** The content, in the encoding, BOM and line ends that the file has had. */
function written({ file_path, content }: Input, former: Buffer): Replacement {
  const encoding = encodingOf(former);
  const change = { added: content };
  if (!encoding) return { content: Buffer.from(content), change, report: `Wrote ${file_path}.` };
  const old = decode(former, encoding);
  const isCrlf = 2 * (old.split('\r\n').length - 1) > old.split('\n').length - 1;
  const addsBom = old.startsWith(BOM) && !content.startsWith(BOM);
  const text = (addsBom ? BOM : '') + (isCrlf ? withCrlf(content) : content);
  const kept = [encoding !== 'UTF-8' && encoding, addsBom && 'BOM', isCrlf && 'CRLF'].filter(Boolean);
  return {
    content: encode(text, encoding, file_path),
    change,
    report: `Wrote ${file_path}${kept.length > 0 ? `, and kept its format (${kept.join(', ')})` : ''}.`,
  };
}

/** A file that is new, or too large to read, has no format to keep. */
function formerBytes(path: string): Buffer {
  try {
    return readBytes(path);
  } catch {
    return Buffer.alloc(0);
  }
}
