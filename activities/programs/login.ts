import { rmSync } from 'node:fs';
import { readText, writeDurably } from '../../storage/files';
import { readBytes } from '../sandbox/files';
import { entryAt, realPath } from '../sandbox/paths';
import type { LoginStore } from './needs/needs';
import { putFile } from './private-folder';

/** All that a refresh changes. An agent can write the copy, and other fields may name a host or a command. */
const REFRESHED = /^(access|refresh|id)(_?token)?$|expir|^last_refresh$/i;

export function loginFile(path: string): LoginStore {
  return { read: () => readText(path), write: (text) => writeDurably(realPath(path), text) };
}

/**
 * A run's copy of a login. A refresh token works only once, so whoever refreshes must hand the new one to the other
 * side, or that is logged out.
 */
export class LoginCopy {
  private writtenAt?: number;

  constructor(
    private readonly users: LoginStore,
    private readonly path: string,
    /** What both sides had after the last exchange. Agents cannot write it. */
    private readonly agreed: string,
  ) {}

  /** Since the last call. */
  wasWritten(): boolean {
    const { writtenAt } = this;
    this.writtenAt = entryAt(this.path)?.ctimeMs;
    return this.writtenAt !== writtenAt;
  }

  /** Hands new tokens over, in whichever direction. */
  async exchange(): Promise<void> {
    const [theirs, agreed, ours] = [this.users.read(), readText(this.agreed), this.read()];
    if (theirs === undefined) return agreed === undefined ? undefined : this.remove();
    // It is being written.
    if (agreed !== undefined && parsed(theirs) === undefined) return;
    const merged = JSON.stringify(withNewTokens(parsed(theirs), parsed(agreed), parsed(ours)));
    const isRefreshed = merged !== JSON.stringify(parsed(theirs));
    const latest = isRefreshed ? merged : theirs;
    if (isRefreshed) await this.users.write(latest);
    if (theirs !== agreed || !entryAt(this.path)?.isFile()) putFile(this.path, latest);
    if (latest !== agreed) await writeDurably(this.agreed, latest);
  }

  remove(): void {
    for (const path of [this.path, this.agreed]) rmSync(path, { recursive: true, force: true });
  }

  private read(): string | undefined {
    try {
      return readBytes(this.path).toString();
    } catch {
      return undefined;
    }
  }
}

/** `theirs`, with each token that only `ours` has changed. Nothing is added, emptied or removed. */
function withNewTokens(theirs: unknown, agreed: unknown, ours: unknown, key = ''): unknown {
  const at = (data: unknown, name: string | number): unknown =>
    (Object(data) as Record<string, unknown>)[name];
  if (Array.isArray(theirs))
    return theirs.map((value, index) => withNewTokens(value, at(agreed, index), at(ours, index)));
  if (typeof theirs === 'object' && theirs !== null) {
    return Object.fromEntries(
      Object.entries(theirs).map(([name, value]) => [
        name,
        withNewTokens(value, at(agreed, name), at(ours, name), name),
      ]),
    );
  }
  return REFRESHED.test(key) && theirs === agreed && ours && typeof ours === typeof theirs ? ours : theirs;
}

function parsed(text = ''): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
