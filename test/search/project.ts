import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CodeIndex, type IndexOptions, type SearchOptions } from '../../features/search';
import { namesIn } from '../../storage/files';

const opened: CodeIndex[] = [];
afterEach(() => Promise.all(opened.splice(0).map((index) => index.close())));

/** A folder to search, with a home of its own and no model. */
export class Project {
  readonly home = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'search-'));
  readonly root = join(this.home, 'project');
  readonly index: CodeIndex;
  private readonly env = { PATH: process.env.PATH!, HOME: this.home };

  constructor(files: Record<string, string | Buffer>, options?: IndexOptions) {
    this.write(files);
    this.index = this.open(options);
  }

  open(options?: IndexOptions) {
    const homePath = join(this.home, '.tenuto');
    const place = { project: this.root, homePath, variables: this.env, settings: { searchModel: 'off' } };
    opened.push(new CodeIndex(place, { background: false, ...options }));
    return opened.at(-1)!;
  }

  path(name: string) {
    return join(this.root, name);
  }

  write(files: Record<string, string | Buffer>) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
  }

  git(...args: string[]) {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    execFileSync('git', [...identity, ...args], { cwd: this.root, env: this.env, stdio: 'pipe' });
  }

  commit() {
    this.git('add', '.');
    this.git('commit', '-m', 'Change');
  }

  /** The files of the hits, best first. */
  async find(query: string, options?: SearchOptions, index = this.index) {
    return [...new Set((await index.search(query, options)).hits.map(({ path }) => path))];
  }

  /** All that the index has on the disk. */
  async stored() {
    const folder = dirname((await this.index.status()).path!);
    return namesIn(folder)
      .map((name) => readFileSync(join(folder, name), 'latin1'))
      .join('');
  }
}
