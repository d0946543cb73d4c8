import { Embeddings } from './embeddings';
import { Folder } from './folder';
import { indexFolderOf } from './location';
import { Parses } from './parses';
import { Store } from './store';

/** A connection to a folder's index, with what it has cached. */
export class OpenIndex {
  readonly folder: Folder;
  readonly parses: Parses;
  private lastEmbeddings?: Embeddings;

  private constructor(
    readonly store: Store,
    root: string,
  ) {
    this.folder = new Folder(store, root);
    this.parses = new Parses(this.folder);
  }

  static async open(homePath: string, root: string): Promise<OpenIndex> {
    return new OpenIndex(await Store.open(indexFolderOf(homePath, root)), root);
  }

  embeddings(model: string): Embeddings {
    if (this.lastEmbeddings?.model !== model)
      this.lastEmbeddings = new Embeddings(this.folder, this.parses, model);
    return this.lastEmbeddings;
  }
}
