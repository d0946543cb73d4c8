import { Tenuto } from '../client';
import { report } from './terminal/output';

export async function withTenuto<T>(work: (tenuto: Tenuto) => Promise<T>): Promise<T> {
  const tenuto = new Tenuto({ onNotice: report });
  try {
    return await work(tenuto);
  } finally {
    await tenuto.close();
  }
}
