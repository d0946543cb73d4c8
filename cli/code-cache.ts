import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Script } from 'node:vm';

/** A command that is not known is refused, but must not grow the list for ever. */
const MAX_COMMANDS = 100;

interface Header {
  key: string;
  /** V8 compiles a function when it is first called, so each of these has added its own. */
  commands: string[];
}

/** V8's compiled code for the CLI. It is kept in Tenuto's home, where no agent can write. Nothing depends on it. */
export class CodeCache {
  readonly code?: Buffer;
  private readonly home = process.env.TENUTO_HOME || join(homedir(), '.tenuto');
  private readonly file = join(this.home, 'cli.cache');
  private readonly header: Header;

  constructor(
    source: string,
    private readonly command: string,
  ) {
    // V8 itself compares only the length of the source.
    const { ino, size, ctimeMs } = statSync(source);
    this.header = { key: [process.version, process.arch, ino, size, ctimeMs].join(), commands: [] };
    try {
      // Whoever can write the file can have code run.
      if (statSync(this.file).uid !== process.getuid?.()) return;
      const content = readFileSync(this.file);
      const end = content.indexOf('\n');
      const header = JSON.parse(content.toString('utf8', 0, end)) as Header;
      if (header.key === this.header.key) [this.header, this.code] = [header, content.subarray(end + 1)];
    } catch {
      // There is none yet.
    }
  }

  /** It makes no home. */
  update(script: Script): void {
    const { key, commands } = this.header;
    const isKnown = commands.includes(this.command) && !script.cachedDataRejected;
    if (isKnown || commands.length >= MAX_COMMANDS || !existsSync(join(this.home, 'format'))) return;
    const header = `${JSON.stringify({ key, commands: [...new Set([...commands, this.command])] } satisfies Header)}\n`;
    const draft = `${this.file}.${process.pid}.tmp`;
    try {
      // V8 does not notice a file that a power cut has damaged.
      writeFileSync(draft, Buffer.concat([Buffer.from(header), script.createCachedData()]), {
        mode: 0o600,
        flush: true,
      });
      renameSync(draft, this.file);
    } catch {
      rmSync(draft, { force: true });
    }
  }
}
