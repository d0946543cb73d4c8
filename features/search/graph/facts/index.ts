import type { Node } from 'web-tree-sitter';

export const FACTS_VERSION = 0;

export interface Facts {
  language: string;
  hasError: boolean;
}

/** What the graph keeps of a file. It does not depend on the file's path. */
export function factsOf(root: Node, language: string): Facts {
  return { language, hasError: root.hasError };
}
