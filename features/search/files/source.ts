import { isUtf8 } from 'node:buffer';
import { closeSync, constants, fstatSync, openSync, readFileSync, realpathSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { decode, encodingOf } from '../../../activities/tools/encodings';
import { digest } from '../../../storage/digest';
import { isCode, type Syntax, syntaxOf } from '../syntax/languages';
import { normalized } from '../syntax/outline';

const MAX_CODE_BYTES = 2 * 2 ** 20;
const MAX_OTHER_BYTES = 2 ** 20;
const LONG_LINE_CHARS = 2_000;
const MIN_WRITTEN_LINES = 5;

export interface Source {
  /** Equal for files with the same text that are read in the same way. */
  hash: string;
  syntax: Syntax;
  text: string;
}

/** Nothing for what is gone, binary, huge or minified, or is reached through a link. `root` is a real path. */
export function readSource(root: string, path: string): Source | undefined {
  const syntax = syntaxOf(path);
  const bytes = readPlainFile(join(root, path), isCode(syntax) ? MAX_CODE_BYTES : MAX_OTHER_BYTES);
  const decoded = bytes && textOf(bytes);
  if (decoded === undefined) return undefined;
  const text = normalized(decoded);
  return isMinified(text, syntax) ? undefined : { hash: `${digest(text, 32)}.${syntax}`, syntax, text };
}

/** It changes with every edit. It is empty for a file so new that another edit could get the same time. */
export function stampOf({ size, ino, mtimeMs, ctimeMs }: Stats): string {
  const tickMs = ctimeMs % 1000 === 0 ? 2_000 : 50;
  return Math.abs(Date.now() - ctimeMs) < tickMs ? '' : `${size} ${ino} ${mtimeMs} ${ctimeMs}`;
}

export function readPlainFile(path: string, maxBytes: number): Buffer | undefined {
  let fd: number | undefined;
  try {
    // A link or a named pipe may have taken the place of what was listed.
    fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(fd);
    const isPlain = stats.isFile() && realpathSync.native(path) === path;
    return isPlain && stats.size <= maxBytes ? readFileSync(fd) : undefined;
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

function textOf(bytes: Buffer): string | undefined {
  if (!bytes.includes(0) && isUtf8(bytes)) return bytes.toString();
  const encoding = encodingOf(bytes);
  const text = encoding && decode(bytes, encoding);
  // Some binary formats have no zero byte.
  const controls = text?.slice(0, 1000).match(/[^\P{Cc}\s]/gu)?.length ?? 0;
  return controls > 10 ? undefined : text;
}

/** Most of it is in very long lines. Prose may have a paragraph on each line, but then it has spaces. */
function isMinified(text: string, syntax: Syntax): boolean {
  if (text.length < LONG_LINE_CHARS) return false;
  const lines = text.split('\n');
  const long = lines.filter((line) => line.length > LONG_LINE_CHARS).join('');
  if (2 * long.length < text.length) return false;
  if (!isCode(syntax)) return (text.match(/[ \u3000-\u9fff]/g)?.length ?? 0) < text.length / 10;
  // Handwritten code may hold an image or a table in one line. Such data has no calls.
  const isData = (long.match(/\(/g)?.length ?? 0) < long.length / 500;
  return (
    !isData ||
    lines.filter((line) => line.trim() && line.length <= LONG_LINE_CHARS).length < MIN_WRITTEN_LINES
  );
}
