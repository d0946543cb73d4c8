import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { HTTPException } from 'hono/http-exception';
import { inMegabytes, MAX_FILE_BYTES } from '../../dsl';
import { subjectOf } from '../../features/flow-tests/load';
import { type Tenuto, UsageError } from '../../index';
import { filesIn } from '../../project/folders';
import { readTextFile } from '../../project/text-files';
import type { FlowFile } from '../shapes';
import { withEndingsOf } from './line-endings';

const BOM = '\ufeff';

/** The flow files of the project, and no other file. Paths are from its root. */
export class FlowFolder {
  constructor(private readonly workspace: Tenuto['workspace']) {}

  list(extension: 'flow' | 'flow.test'): string[] {
    return filesIn(this.workspace.project, [`**/*.${extension}`, `.tenuto/flows/**/*.${extension}`])
      .filter((path) => followed(path).endsWith(`.${extension}`) && this.holds(followed(path)))
      .map((path) => this.nameOf(path));
  }

  testsOf(path: string): string[] {
    const { project } = this.workspace;
    const root = this.workspace.at(project);
    const flow = this.locate(path);
    return this.list('flow.test').filter((test) => {
      const subject = subjectOf(test, root);
      return subject !== undefined && followed(resolve(project, subject)) === flow;
    });
  }

  /** The absolute path, with links followed. The file need not exist. */
  locate(path: string): string {
    const real = path.includes('\0') ? '' : followed(resolve(this.workspace.project, path));
    if (!real.endsWith('.flow') || !this.holds(real))
      throw new HTTPException(403, { message: `${path} is not a .flow file inside the project` });
    return real;
  }

  /** Of a file as the compiler names it. */
  nameOf(file: string): string {
    return relative(this.workspace.project, resolve(this.workspace.cwd, file));
  }

  read(path: string): FlowFile {
    const saved = this.saved(path);
    return { text: saved?.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n') ?? '', version: versionOf(saved) };
  }

  /** `version` is the one that the text was made from. The file keeps its BOM, line endings and mode. */
  write(path: string, { text, version }: FlowFile): FlowFile {
    const saved = this.saved(path);
    if (versionOf(saved) !== version) {
      const what = version === null ? 'exists already' : 'has changed on disk';
      throw new HTTPException(409, { message: `${path} ${what}` });
    }
    const lines = withEndingsOf(saved?.replace(/^\ufeff/, '') ?? '', text);
    const content = saved?.startsWith(BOM) ? BOM + lines : lines;
    if (Buffer.byteLength(content) > MAX_FILE_BYTES)
      throw new UsageError(`a flow may have up to ${inMegabytes(MAX_FILE_BYTES)}`);
    const real = this.locate(path);
    const draft = join(dirname(real), `.${randomUUID()}.tmp`);
    mkdirSync(dirname(real), { recursive: true });
    writeFileSync(draft, content, { mode: statSync(real, { throwIfNoEntry: false })?.mode, flush: true });
    renameSync(draft, real);
    return this.read(path);
  }

  private saved(path: string): string | undefined {
    const real = this.locate(path);
    return existsSync(real) ? readTextFile(real, path) : undefined;
  }

  private holds(real: string): boolean {
    return relative(this.workspace.project, real).split(sep)[0] !== '..';
  }
}

/** A broken link counts as no file, and saving replaces the link itself. */
function followed(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(followed(dirname(path)), basename(path));
}

function versionOf(saved: string | undefined): string | null {
  return saved === undefined ? null : createHash('sha256').update(saved).digest('hex');
}
