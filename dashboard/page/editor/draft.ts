import type { FlowFile } from '../../shapes';
import { request, url } from '../data/api';
import { type Conflict, hasConflictMarks, type Keep, merge } from './merge';

interface Edits {
  /** The version of the file that `text` was made from. */
  base: FlowFile;
  text: string;
}

export interface DraftState extends Edits {
  /** A later version, which cannot be merged until the person chooses. */
  clash?: { disk: FlowFile; conflicts: Conflict[] };
  /** The latest change to the text was not made on this page, so it is not for Undo to take back. */
  isFromOutside?: boolean;
  /** Why the file cannot be read just now. */
  error?: Error;
}

const POLL_MS = 1000;

/** Dashboards of several projects can have the same address, and so the same storage. */
function keyOf(project: string, path: string): string {
  return `draft\n${project}\n${path}`;
}

/** The flows that have edits which are not saved. */
export function draftsIn(project: string): string[] {
  const prefix = keyOf(project, '');
  return Object.keys(localStorage).flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []));
}

/**
 * The text that is being edited. Each change goes to the browser's storage at once, so it outlasts the tab, and other
 * tabs show it. Changes to the file are merged in.
 */
export class Draft {
  private state: DraftState;
  private readonly key: string;
  private notify = (): void => undefined;
  /** Reads and saves take turns, so that a slow answer never brings an old version back. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    project: string,
    private readonly path: string,
    disk: FlowFile,
  ) {
    this.key = keyOf(project, path);
    this.state = this.stored() ?? { base: disk, text: disk.text };
    this.state = this.mergedWith(disk);
  }

  readonly read = (): DraftState => this.state;

  /** Follows the file and the other tabs, until the returned function is called. */
  readonly watch = (notify: () => void): (() => void) => {
    this.notify = notify;
    const stop = new AbortController();
    const { signal } = stop;
    const poll = async (): Promise<void> => {
      if (signal.aborted) return;
      await this.inTurn(() => this.refresh()).catch((error: Error) => this.show({ ...this.state, error }));
      setTimeout(() => void poll(), POLL_MS);
    };
    void poll();
    const adopt = (): void => {
      const { base } = this.state;
      this.show({ ...(this.stored() ?? { base, text: base.text }), isFromOutside: true });
    };
    addEventListener('storage', ({ key }) => key === this.key && adopt(), { signal });
    addEventListener('beforeunload', (event) => isDirty(this.state) && event.preventDefault(), { signal });
    return () => stop.abort();
  };

  readonly setText = (text: string): void => this.change({ ...this.state, text, isFromOutside: false });

  discard(): void {
    const base = this.state.clash?.disk ?? this.state.base;
    this.change({ base, text: base.text });
  }

  resolve(keep: Keep): void {
    const { base, text, clash } = this.state;
    if (clash) this.change({ base: clash.disk, text: merge(base.text, text, clash.disk.text, keep).text });
  }

  save(): Promise<void> {
    return this.inTurn(async () => {
      await this.refresh();
      const { base, text, clash } = this.state;
      if (clash) throw new Error('Not saved. First choose which lines to keep.');
      if (hasConflictMarks(text))
        throw new Error('Not saved. First remove the lines that mark the conflict.');
      if (!isDirty(this.state)) return;
      const saved = await request<FlowFile>('/flows/file', { path: this.path, text, version: base.version });
      this.change({ ...this.state, base: saved });
    });
  }

  private async refresh(): Promise<void> {
    const { text, version } = await request<FlowFile>(url`/flows/file?path=${this.path}`);
    const { base, clash, error } = this.state;
    if (version !== base.version || clash || error) this.change(this.mergedWith({ text, version }));
  }

  private mergedWith(disk: FlowFile): DraftState {
    const { base, text } = this.state;
    // The edits of a file that is gone stay whole, and saving brings it back.
    if (disk.version === null && isDirty(this.state)) return { base: { ...base, version: null }, text };
    const { text: merged, conflicts } = merge(base.text, text, disk.text);
    return conflicts.length > 0
      ? { base, text, clash: { disk, conflicts } }
      : { base: disk, text: merged, isFromOutside: true };
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.turn.then(work);
    this.turn = done.catch(() => undefined);
    return done;
  }

  private stored(): Edits | null {
    return JSON.parse(localStorage.getItem(this.key) ?? 'null') as Edits | null;
  }

  private change(state: DraftState): void {
    const { base, text } = state;
    this.show(state);
    try {
      if (isDirty(state)) localStorage.setItem(this.key, JSON.stringify({ base, text } satisfies Edits));
      else localStorage.removeItem(this.key);
    } catch {
      this.show({
        ...state,
        error: new Error("The browser's storage is full. Save before you leave this screen."),
      });
    }
  }

  private show(state: DraftState): void {
    this.state = state;
    this.notify();
  }
}

export function isDirty({ base, text }: Edits): boolean {
  return text !== base.text;
}
