export {
  CodeIndex,
  type IndexOptions,
  type IndexPlace,
  type IndexStatus,
  type SearchOptions,
  type SearchResult,
  type ViewOptions,
} from './code-index';
export type { SearchHit } from './ranking/find';
export { MODES, type SearchMode } from './ranking/rank';
export type { IndexedFile, Progress } from './store/folder';
