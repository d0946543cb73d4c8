import type { Progress } from '../../index';

const WIDTH = 24;
const REDRAW_MS = 80;
/** Work that ends sooner shows no bar. */
const DELAY_MS = 200;
const CLEAR_LINE = '\r\x1b[2K';
const LABELS: Record<Progress['stage'], string> = {
  reading: 'Reading',
  parsing: 'Parsing',
  downloading: 'Downloading',
  embedding: 'Embedding',
};

/** Shows a bar on stderr while `work` runs, if that is a terminal. */
export async function withProgressBar<T>(
  work: (onProgress: (progress: Progress) => void) => Promise<T>,
): Promise<T> {
  const { stderr } = process;
  if (!stderr.isTTY || process.env.TERM === 'dumb') return work(() => undefined);
  let nextAt = performance.now() + DELAY_MS;
  try {
    return await work((progress) => {
      if (performance.now() < nextAt) return;
      nextAt = performance.now() + REDRAW_MS;
      stderr.write(CLEAR_LINE + barOf(progress).slice(0, (stderr.columns || 80) - 1));
    });
  } finally {
    stderr.write(CLEAR_LINE);
  }
}

function barOf({ stage, done, total }: Progress): string {
  const filled = Math.floor((WIDTH * done) / total);
  const amount = stage === 'downloading' ? 'of the model' : `${done}/${total} files`;
  const percent = Math.floor((100 * done) / total);
  return `${LABELS[stage]} ${'█'.repeat(filled)}${'░'.repeat(WIDTH - filled)} ${percent}% ${amount}`;
}
