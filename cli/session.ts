import { printable } from '../display/printable';
import { Tenuto } from '../index';
import { colorsFor, report } from './terminal/output';

export async function withTenuto<T>(work: (tenuto: Tenuto) => Promise<T>, env = process.env): Promise<T> {
  const tenuto = new Tenuto({
    env,
    onNotice: (notice) => report(colorsFor(process.stderr).yellow(printable(notice))),
  });
  try {
    return await work(tenuto);
  } finally {
    await tenuto.close();
  }
}
