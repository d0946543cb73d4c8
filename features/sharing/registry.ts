import { z } from 'zod';
import { TenutoError } from '../../project/errors';
import type { Variables } from '../../project/variables';
import { download, shownUrl } from './download';

const indexSchema = z.object({ workflows: z.record(z.string(), z.unknown()) });

const entrySchema = z.object({
  author: z.string().catch(''),
  description: z.string().catch(''),
  url: z.string(),
});

export interface RegistryEntry extends z.infer<typeof entrySchema> {
  name: string;
}

/** An entry's `url` may be relative to the index. One with none is left out, and spoils no other. */
export async function readRegistry(address: string, variables: Variables): Promise<RegistryEntry[]> {
  const index = new URL(address);
  const { workflows } = parsed(await download(index, 'the registry', variables), index);
  return Object.entries(workflows).flatMap(([name, value]) => {
    const { data: entry } = entrySchema.safeParse(value);
    return entry && URL.canParse(entry.url, address)
      ? { name, ...entry, url: new URL(entry.url, index).href }
      : [];
  });
}

function parsed(text: string, index: URL): z.infer<typeof indexSchema> {
  try {
    return indexSchema.parse(JSON.parse(text.trim()));
  } catch (error) {
    const why = error instanceof SyntaxError ? error.message : 'it has no `workflows` table';
    throw new TenutoError(`${shownUrl(index)} is not a registry of flows: ${why}`);
  }
}
