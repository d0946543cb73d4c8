import picomatch from 'picomatch';

/** These decide what Tenuto, agent programs and git run, or hold secrets. */
const ALWAYS = [
  '.tenuto',
  '.claude',
  '.husky',
  '.mcp.json',
  'workflows/**/*.flow',
  '**/.env',
  '**/.env.*',
  '**/.envrc',
];
const EXAMPLES = /(^|\/)\.env\.(example|sample|template|dist)$/;

interface Protecting {
  name: string;
  protected: string[];
}

/** What a plan's agents may not change. */
export function protectedPatterns(plan: Protecting): string[] {
  return [...ALWAYS, `plans/${plan.name}`, ...plan.protected];
}

/** A test for paths from the project's root. */
export function protectionOf(plan: Protecting): (path: string) => boolean {
  const matches = pathMatcher(protectedPatterns(plan));
  return (path) => matches(path) && !EXAMPLES.test(path);
}

/** A pattern that names a folder covers all that is in it. */
export function pathMatcher(patterns: string[]): (path: string) => boolean {
  const plain = patterns.map((pattern) => pattern.replace(/^\.?\/|\/$/g, '')).filter(Boolean);
  const matches = picomatch(
    plain.flatMap((pattern) => [pattern, `${pattern}/**`]),
    { dot: true },
  );
  // Given a second argument, as `filter` does, it would return an object.
  return (path) => matches(path);
}
