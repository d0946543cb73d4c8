import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ancestorsOf, entryAt, isWithin } from './paths';

/** A file that makes its folder the root of several packages, and what it must say to do so. */
const MARKS: Record<string, RegExp> = {
  'package.json': /"workspaces"\s*:/,
  'pnpm-workspace.yaml': /^/,
  'Cargo.toml': /^\s*\[workspace[.\]]/m,
  'go.work': /^/,
  'pyproject.toml': /^\s*\[tool\.uv\.workspace\]/m,
  'pom.xml': /<modules>/,
  'settings.gradle': /^/,
  'settings.gradle.kts': /^/,
};

/** The outermost such folder above `cwd` and within `top`. Installing and building a package write there. */
export function monorepoRoot(cwd: string, top: string, home: string): string | undefined {
  return ancestorsOf(cwd)
    .filter((folder) => isWithin(folder, top) && !isWithin(home, folder))
    .findLast((folder) =>
      Object.entries(MARKS).some(([name, says]) => {
        const path = join(folder, name);
        return entryAt(path)?.isFile() && says.test(readFileSync(path, 'utf8'));
      }),
    );
}
