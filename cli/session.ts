import { Tenuto } from '../client';
import { colorsFor, report } from './terminal/output';
import { printable } from './terminal/printable';

export async function withTenuto<T>(work: (tenuto: Tenuto) => Promise<T>): Promise<T> {
  const tenuto = new Tenuto({
    onNotice: (notice) => report(colorsFor(process.stderr).yellow(printable(notice))),
  });
  try {
    return await work(tenuto);
  } finally {
    await tenuto.close();
  }
}
