import type { OperationSignatures } from '../dsl';
import type { Home } from '../storage/home';

/** What the features add to the language. The engine is handed this, and imports none of them. */
export interface Features {
  /** Their flows are found by name, as those of `library/flows` are. */
  flowFolders: string[];
  /** Asked only for a flow that has a `tenuto:` step, since it loads their code. */
  operations(): OperationSignatures;
  /** Removes what they kept for the runs whose spools a clean-up has removed. */
  cleanUp?: (home: Home) => Promise<void>;
  /** Stops the processes that they keep in a home. */
  stop?: (home: Home) => Promise<void>;
}

/** For a process that compiles no flow. */
export const NO_FEATURES: Features = { flowFolders: [], operations: () => ({}) };
