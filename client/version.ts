import { readFileSync } from 'node:fs';

const manifest = JSON.parse(readFileSync(require.resolve('tenuto/package.json'), 'utf8')) as {
  version: string;
};

export const VERSION = manifest.version;
