import { extname } from 'node:path';
import { z } from 'zod';
import { decodePdf, imageBlocks } from '../media/decoder';
import type { ToolOutput } from '../models/conversation';
import { apiOf } from '../models/openai';
import { permitted, readBytes } from '../sandbox/files';
import { BOM, decode, encodingOf } from './encodings';
import type { Tool, ToolContext } from './tool';

const PAGE_LINES = 2000;
const PAGE_CHARS = 60_000;
const LINE_CHARS = 2000;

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
    'A long file is shown a page at a time. With view_range, a PDF is read as text.',
  input,
  readOnly: true,
  subject: ({ file_path }) => file_path,
  async run(request, context) {
    const path = permitted(context.sandbox.policy, request.file_path, 'read');
    const bytes = readBytes(path);
    if (bytes.toString('latin1', 0, 5) === '%PDF-') return pdf(bytes, request, context);
    if (/^\.(png|jpe?g|gif|webp)$/i.test(extname(path)))
      return { content: await imageBlocks(bytes, context) };
    const encoding = encodingOf(bytes);
    if (!encoding) throw new Error(`${request.file_path} is not text, an image or a PDF.`);
    const text = decode(bytes, encoding);
    const note = encoding === 'UTF-8' ? '' : `[The file is read as ${encoding}. edit and write keep that.]\n`;
    return { content: note + page(text.startsWith(BOM) ? text.slice(1) : text, request) };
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

async function pdf(bytes: Buffer, request: Input, context: ToolContext): Promise<ToolOutput> {
  const endpoint = context.activity.settings.endpoints[context.agent.runner];
  const takesOnlyText = endpoint !== undefined && apiOf(endpoint) === 'chat';
  const { obstacle, pages } = await decodePdf(
    bytes,
    takesOnlyText || request.view_range !== undefined,
    context,
  );
  if (!pages) {
    const source = { type: 'base64', media_type: 'application/pdf', data: bytes.toString('base64') } as const;
    return { content: [{ type: 'document', source }] };
  }
  const why = obstacle ? `, because ${obstacle}` : '';
  if (pages.every((text) => text.trim() === ''))
    throw new Error(`Only the text of this PDF can be shown${why}. It has none, so it may be a scan.`);
  const text = pages.map((words, index) => `[Page ${index + 1}]\n${words}`).join('\n');
  return { content: `[Only the text of this PDF is shown${why}.]\n${page(text, request)}` };
}
