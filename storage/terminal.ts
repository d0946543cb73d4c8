import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, writeDurably } from './files';
import type { Home } from './home';
import { Lock } from './lock';

/** Where an agent program can show its own interface. */
export interface Screen {
  /** Such as `/dev/pts/3`. */
  device: string;
  /** Those that describe the terminal, such as `TERM`. */
  variables: Record<string, string>;
}

/** How a program's interface ended. */
export interface ScreenEnd {
  problem?: string;
}

/** A terminal that is attached to an agent. Its process holds a lock, so the worker knows when that is gone. */
export class Terminal {
  private readonly path: string;
  private lock?: Lock;

  constructor(
    home: Home,
    readonly id: string,
  ) {
    this.path = join(home.path, 'terminals', id);
  }

  async open(screen?: Screen): Promise<void> {
    this.lock = Lock.try(join(this.path, 'lock'));
    if (screen) await writeDurably(join(this.path, 'screen.json'), JSON.stringify(screen));
  }

  isOpen(): boolean {
    return Lock.isHeld(join(this.path, 'lock'));
  }

  /** Absent once it is closed, since its device may then be another terminal's. */
  screen(): Screen | undefined {
    return this.isOpen() ? readJson<Screen>(join(this.path, 'screen.json')) : undefined;
  }

  async endScreen(end: ScreenEnd): Promise<void> {
    if (this.isOpen()) await writeDurably(join(this.path, 'end.json'), JSON.stringify(end));
  }

  screenEnd(): ScreenEnd | undefined {
    return readJson<ScreenEnd>(join(this.path, 'end.json'));
  }

  close(): void {
    rmSync(this.path, { recursive: true, force: true });
    this.lock?.release();
    this.lock = undefined;
  }
}
