import { LRUCache } from 'lru-cache';
import { CodeIndex } from '../../features/search';
import { GraphSource } from '../../features/search/graph';
import { Atlas } from '../../features/search/graph/view/atlas';
import type { Tenuto } from '../../index';
import { changesOf, type RunChanges } from './run-changes';

/** Runs of other projects, and in worktrees, have graphs of their own. */
const MOST_KEPT = 3;
const FRESH_MS = { least: 3_000, most: 30_000 };

interface Kept {
  index: CodeIndex;
  source: GraphSource;
  atlas?: Atlas;
}

type Reading = { atlas: Atlas } & Partial<RunChanges>;

/** The graphs that the Code screen draws. */
export class Atlases {
  private readonly byRoot = new LRUCache<string, Kept>({
    max: MOST_KEPT,
    dispose: ({ index }) => void index.close(),
  });

  private readonly byRun = new LRUCache<string, Reading>({
    max: MOST_KEPT,
    ttl: FRESH_MS.least,
    ignoreFetchAbort: true,
    fetchMethod: async (run, _, { options }) => {
      const start = performance.now();
      const reading = await this.read(run);
      // Linking keeps a core busy, so a large project is read less often.
      options.ttl = Math.min(FRESH_MS.most, FRESH_MS.least + Math.round(10 * (performance.now() - start)));
      return reading;
    },
  });

  constructor(private readonly tenuto: Tenuto) {}

  /** That of a run's folder, with its changes, or else the project's. */
  of(run = ''): Promise<Reading> {
    return this.byRun.forceFetch(run);
  }

  private async read(run: string): Promise<Reading> {
    const { workspace } = this.tenuto;
    const changed = run ? await changesOf(this.tenuto, run) : undefined;
    const { project = workspace.project, root = project, changes = [] } = changed ?? {};
    let kept = this.byRoot.get(root);
    if (!kept) {
      const index = new CodeIndex(project === workspace.project ? workspace : workspace.at(project), {
        root,
      });
      kept = { index, source: new GraphSource(index) };
      this.byRoot.set(root, kept);
    }
    const deleted = changes.filter(({ status }) => status === 'deleted').map(({ path }) => path);
    const graph = await kept.source.graph({ deleted });
    kept.atlas = kept.atlas?.graph === graph ? kept.atlas : await Atlas.of(graph);
    return { ...changed, atlas: kept.atlas };
  }
}
