import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type Anthropic from '@anthropic-ai/sdk';
import { oneLine } from '../../protocol/text';
import { Lock } from '../../storage/lock';
import { DIST } from '../../storage/package';
import { detachSignal } from '../context';
import type { ToolContext } from '../tools/tool';
import { decodedImage, type DecodedPdf, decodedPdf, type Task } from './messages';

const MAIN = join(DIST, 'activities', 'media', 'decoder-main.js');
const TIMEOUT_MS = 60_000;
const AT_ONCE = 3;

let started = 0;

/** The file is damaged, locked, of another kind, or too much to decode. */
export class Undecodable extends Error {}

/** An image for a model, within the limits of every service. */
export async function imageBlocks(
  bytes: Buffer,
  context: ToolContext,
): Promise<(Anthropic.ImageBlockParam | Anthropic.TextBlockParam)[]> {
  const { mediaType, data, scaled } = decodedImage.parse(await decode('image', bytes, context));
  const image = { type: 'image', source: { type: 'base64', media_type: mediaType, data } } as const;
  if (!scaled) return [image];
  return [
    image,
    { type: 'text', text: `[The image is ${scaled.from} pixels, and is shown at ${scaled.to}.]` },
  ];
}

export async function decodePdf(
  bytes: Buffer,
  wantsText: boolean,
  context: ToolContext,
): Promise<DecodedPdf> {
  return decodedPdf.parse(await decode(wantsText ? 'pdf-text' : 'pdf', bytes, context));
}

/** An agent can write these bytes, so they are decoded in its sandbox, where they cannot harm the worker. */
async function decode(task: Task, bytes: Buffer, { activity, sandbox }: ToolContext): Promise<unknown> {
  return Lock.during(join(activity.home.path, 'locks', `decoder-${started++ % AT_ONCE}`), async () => {
    const [program = '', ...args] = await sandbox.offline([process.execPath, MAIN, task]);
    const child = spawn(program, args, {
      cwd: sandbox.policy.site.cwd,
      env: {},
      timeout: TIMEOUT_MS,
      signal: detachSignal(),
    });
    child.stdin.on('error', () => undefined).end(bytes);
    const [output, complaint] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    if (child.exitCode === 0) return JSON.parse(output) as unknown;
    const reason =
      child.exitCode === 1 ? oneLine(complaint, 300) : 'it takes too much time or memory to decode';
    throw new Undecodable(`The ${task === 'image' ? 'image' : 'PDF'} cannot be shown: ${reason}`);
  });
}
