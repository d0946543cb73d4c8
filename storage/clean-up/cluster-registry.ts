import type { Client } from '@temporalio/client';
import type { ObjectStore } from '../object-store';

const FOLDER = 'clusters/';

/** What one cluster needs of a store. Other clusters that use the store go by it, since they cannot look. */
export interface Entry {
  /** Its address and namespace, for people. */
  name: string;
  /** Anything that was stored after this may be needed too. */
  asOf: number;
  /** Hashes of blobs and names of spools. */
  needs: string[];
}

/** The entries of all clusters that use a store. They are kept on the store itself. */
export class ClusterRegistry {
  constructor(private readonly store: ObjectStore) {}

  /** A namespace's id is the same at whatever address its server is reached. */
  static async keyOf(client: Client): Promise<string> {
    const { namespaceInfo } = await client.workflowService.describeNamespace({
      namespace: client.options.namespace,
    });
    return `${FOLDER}${namespaceInfo?.id}.json`;
  }

  async read(key: string): Promise<Entry | undefined> {
    const content = await this.store.read(key);
    return content && (JSON.parse(Buffer.from(content).toString()) as Entry);
  }

  write(key: string, entry: Entry): Promise<void> {
    return this.store.write(key, Buffer.from(JSON.stringify(entry)));
  }

  async entries(): Promise<Map<string, Entry>> {
    const entries = new Map<string, Entry>();
    for (const { key } of await this.store.list(FOLDER)) {
      const entry = key.endsWith('.json') ? await this.read(key) : undefined;
      if (entry) entries.set(key, entry);
    }
    return entries;
  }
}
