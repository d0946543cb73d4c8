import sharp from 'sharp';
import { refuse, ServiceError } from './errors';
import { type Block, blocksOf, type Body } from './request';

const MAX_IMAGE_CHARS = 5 * 1024 * 1024;
const MAX_IMAGES = 100;
const MANY_IMAGES = 20;
const MAX_PAGES = 100;

interface Attached {
  path: string;
  type: string;
  mediaType: string;
  data: string;
}

/** The documented limits on images and PDFs, at their lowest where they differ between models. */
export async function checkMedia({ messages }: Body): Promise<void> {
  const all = messages.flatMap(({ content }, index) => attachedIn(blocksOf(content), `messages.${index}`));
  await checkImages(all.filter(({ type }) => type === 'image'));
  checkPdfs(all.filter(({ type }) => type === 'document'));
}

function attachedIn(blocks: Block[], parent: string): Attached[] {
  return blocks.flatMap((block, place) => {
    const path = `${parent}.content.${place}`;
    if (block.type === 'tool_result') return attachedIn(blocksOf(block.content), path);
    if ((block.type !== 'image' && block.type !== 'document') || block.source.type !== 'base64') return [];
    return { path, type: block.type, mediaType: block.source.media_type, data: block.source.data };
  });
}

async function checkImages(images: Attached[]): Promise<void> {
  if (images.length > MAX_IMAGES) refuse(`too much media: ${images.length} images > ${MAX_IMAGES}`);
  const longestSide = images.length > MANY_IMAGES ? 2000 : 8000;
  for (const { path, mediaType, data } of new Map(images.map((one) => [one.data, one])).values()) {
    if (data.length > MAX_IMAGE_CHARS) refuse(`${path}: image exceeds 5 MB maximum`);
    const image = sharp(Buffer.from(data, 'base64'));
    const [{ format, width, height }] = await Promise.all([image.metadata(), image.raw().toBuffer()]).catch(
      () => refuseBlock(path, 'media_processing_failed', 'Could not process image'),
    );
    if (mediaType !== `image/${format}`)
      refuse(`${path}: Image does not match the provided media type ${mediaType}`);
    if (Math.max(width, height) > longestSide)
      refuseBlock(path, 'image_dimensions_too_large', `Image dimensions exceed ${longestSide} pixels`);
  }
}

/** It reads only PDFs that are not compressed. */
function checkPdfs(pdfs: Attached[]): void {
  let pages = 0;
  for (const { path, data } of pdfs) {
    const text = atob(data);
    if (!/^%PDF-[^]*%%EOF/.test(text))
      refuseBlock(path, 'media_processing_failed', 'The PDF specified was not valid.');
    if (text.includes('/Encrypt')) refuse(`${path}: The PDF specified is password protected.`);
    pages += text.match(/\/Type \/Page\b/g)?.length ?? 0;
  }
  if (pages > MAX_PAGES) refuse(`A maximum of ${MAX_PAGES} PDF pages may be provided.`);
}

function refuseBlock(path: string, code: string, message: string): never {
  throw new ServiceError({ status: 400, message, code, paths: [path] });
}
