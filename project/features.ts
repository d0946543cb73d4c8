import type { OperationSignatures } from '../dsl';

/** What the features add to the language. The engine is handed this, and imports none of them. */
export interface Features {
  /** Their flows are found by name, as those of `library/flows` are. */
  flowFolders: string[];
  /** Asked only for a flow that has a `tenuto:` step, since it loads their code. */
  operations(): OperationSignatures;
}

/** For a process that compiles no flow. */
export const NO_FEATURES: Features = { flowFolders: [], operations: () => ({}) };
