import { extname } from 'node:path';
import { imageSize } from 'image-size';
import { z } from 'zod';
import type { ToolOutput } from '../models/conversation';
import { permitted, readBytes } from '../sandbox/files';
import type { Tool } from './tool';

const PAGE_LINES = 2000;
const PAGE_CHARS = 60_000;
const LINE_CHARS = 2000;
const IMAGE_TYPES = { png: 'image/png', jpg: 'image/jpeg', gif: 'image/gif', webp: 'image/webp' } as const;
// The model service refuses more, and would refuse every later turn of the conversation with it.
const MEDIA_BYTES = 3_750_000;
const IMAGE_PIXELS = 8000;

const input = z.object({
  file_path: z.string().min(1),
  view_range: z
    .array(z.int())
    .length(2)
    .optional()
    .describe('First and last line, from 1. A last of -1 is the end'),
  start_column: z.int().min(1).optional().describe('To read on in a line that was cut'),
});

type Input = z.infer<typeof input>;

export const read: Tool<Input> = {
  name: 'read',
  description:
    'Read a text file, an image or a PDF. Each line of text is shown after its number and a tab, which are not part of the file. ' +
    'A long file is shown a page at a time.',
  input,
  readOnly: true,
  subject: ({ file_path }) => file_path,
  run(request, { sandbox }) {
    const path = permitted(sandbox.policy, request.file_path, 'read');
    const bytes = readBytes(path);
    if (/^\.(png|jpe?g|gif|webp)$/i.test(extname(path))) return image(bytes);
    if (bytes.toString('latin1', 0, 5) === '%PDF-')
      return {
        content: [{ type: 'document', source: { ...encoded(bytes), media_type: 'application/pdf' } }],
      };
    if (bytes.includes(0)) throw new Error(`${request.file_path} is not UTF-8 text, an image or a PDF.`);
    return { content: page(new TextDecoder().decode(bytes), request) };
  },
};

function page(text: string, { view_range: [first = 1, last = -1] = [], start_column = 1 }: Input): string {
  if (text === '') return '(The file is empty.)';
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/);
  const end = last === -1 ? lines.length : Math.min(last, lines.length);
  if (first < 1 || first > end)
    throw new Error(`There is no such range: the lines are 1 to ${lines.length}.`);
  const stop = start_column - 1 + (first === end ? PAGE_CHARS : LINE_CHARS);
  let shown = '';
  let next = first;
  for (; next <= end && next - first < PAGE_LINES && shown.length < PAGE_CHARS; next++) {
    const line = lines[next - 1] ?? '';
    const more =
      line.length > stop
        ? ` [cut: read on with view_range [${next}, ${next}], start_column ${stop + 1}]`
        : '';
    shown += `${next}\t${line.slice(start_column - 1, stop).toWellFormed()}${more}\n`;
  }
  return next > end
    ? shown
    : `${shown}[The file has ${lines.length} lines. Read on with view_range [${next}, ${end}]]`;
}

function image(bytes: Buffer): ToolOutput {
  const { type = '', width, height } = imageSize(bytes);
  if (!Object.hasOwn(IMAGE_TYPES, type)) throw new Error(`It is a ${type} image. Convert it to PNG or JPEG.`);
  if (Math.max(width, height) > IMAGE_PIXELS)
    throw new Error(`The image is ${width} by ${height}. Scale it down to ${IMAGE_PIXELS} pixels or less.`);
  const media_type = IMAGE_TYPES[type as keyof typeof IMAGE_TYPES];
  return { content: [{ type: 'image', source: { ...encoded(bytes), media_type } }] };
}

function encoded(bytes: Buffer): { type: 'base64'; data: string } {
  if (bytes.length > MEDIA_BYTES)
    throw new Error(
      `The file has ${bytes.length} bytes, and you can be shown ${MEDIA_BYTES}. Make a smaller copy.`,
    );
  return { type: 'base64', data: bytes.toString('base64') };
}
