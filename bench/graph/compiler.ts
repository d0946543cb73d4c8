/** What a compiler says of a repository. An edge is `from > to`. */
export interface Truth {
  /** The files that it compiles. Edges from or to others are not judged. */
  files: Set<string>;
  imports: Set<string>;
  /** What stands for a file at the start of an import edge. */
  importer: (path: string) => string;
  /** From `path:line` to `path:name`. */
  calls?: { expected: Set<string>; allowed: Set<string> };
}

export const edge = (from: string, to: string): string => `${from} > ${to}`;
