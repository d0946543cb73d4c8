import { z } from 'zod';

// What the decoder's process prints.

export const decodedImage = z.object({
  mediaType: z.enum(['image/png', 'image/jpeg', 'image/webp']),
  /** As base64. */
  data: z.string(),
  /** The sizes before and after, such as `4000 by 3000`, if it was scaled down. */
  scaled: z.object({ from: z.string(), to: z.string() }).optional(),
});

export const decodedPdf = z.object({
  /** Why a service would refuse the file, if it would. */
  obstacle: z.string().optional(),
  /** The text of each page. Absent if the file itself will do. */
  pages: z.array(z.string()).optional(),
});

export type DecodedImage = z.infer<typeof decodedImage>;
export type DecodedPdf = z.infer<typeof decodedPdf>;
export type Task = 'image' | 'pdf' | 'pdf-text';
