import { dirname, join } from 'node:path';

/** Where Tenuto itself is installed. */
export const PACKAGE_ROOT = dirname(require.resolve('tenuto/package.json'));

/** The compiled code. A module cannot go by `__dirname`, since the CLI has it in a bundle. */
export const DIST = join(PACKAGE_ROOT, 'dist');
