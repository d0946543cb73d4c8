import sharp, { type Sharp } from 'sharp';
import { IMAGE_BYTES, IMAGE_SIDE } from './limits';
import type { DecodedImage } from './messages';

const LOADERS = ['Png', 'Jpeg', 'Webp', 'Nsgif'].map((format) => `VipsForeignLoad${format}Buffer`);
const SHRINK = 0.75;

/** The image as every service takes it: upright, still and small. One that is so already is not changed. */
export async function fitImage(bytes: Buffer): Promise<DecodedImage> {
  sharp.block({ operation: ['VipsForeignLoad'] });
  sharp.unblock({ operation: LOADERS });
  // sharp refuses over 268 million pixels from the header alone.
  const image = sharp(bytes, { autoOrient: true, failOn: 'error' });
  const { format, autoOrient: size, orientation = 1, pages = 1 } = await image.metadata();
  const longestSide = Math.max(size.width, size.height);

  const isPlain = format === 'png' || format === 'jpeg' || format === 'webp';
  if (
    isPlain &&
    orientation === 1 &&
    pages === 1 &&
    longestSide <= IMAGE_SIDE &&
    bytes.length <= IMAGE_BYTES
  ) {
    // Only decoding shows whether it is whole.
    await image.raw().toBuffer();
    return { mediaType: `image/${format}`, data: bytes.toString('base64') };
  }

  for (let side = Math.min(longestSide, IMAGE_SIDE); ; side = Math.floor(side * SHRINK)) {
    // PNG keeps the text of a screenshot sharp.
    for (const type of format === 'jpeg' ? (['jpeg'] as const) : (['png', 'jpeg'] as const)) {
      const { data, info } = await encoder(image, side, type).toBuffer({ resolveWithObject: true });
      if (data.length > IMAGE_BYTES) continue;
      const scaled = side < longestSide ? { from: describe(size), to: describe(info) } : undefined;
      return { mediaType: `image/${type}`, data: data.toString('base64'), scaled };
    }
  }
}

function encoder(image: Sharp, side: number, type: 'png' | 'jpeg'): Sharp {
  const resized = image.clone().resize(side, side, { fit: 'inside' });
  return type === 'png' ? resized.png() : resized.flatten({ background: 'white' }).jpeg();
}

function describe({ width, height }: { width: number; height: number }): string {
  return `${width} by ${height}`;
}
