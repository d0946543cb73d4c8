// Later versions of unpdf need Node 22.
import { extractText, getDocumentProxy, getMeta } from 'unpdf';
import { PDF_BYTES, PDF_PAGES } from './limits';
import type { DecodedPdf } from './messages';

export async function inspectPdf(bytes: Buffer, wantsText: boolean): Promise<DecodedPdf> {
  // PDF.js takes the memory that it is given, and prints its warnings among the output.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  const { info } = await getMeta(pdf);
  const obstacle = [
    pdf.numPages > PDF_PAGES && `it has ${pdf.numPages} pages, and the limit is ${PDF_PAGES}`,
    bytes.length > PDF_BYTES && `it is over ${PDF_BYTES / 1e6} MB`,
    Boolean(info.EncryptFilterName) && 'it is encrypted',
    !bytes.subarray(-1024).includes('%%EOF') && 'its end is missing',
  ].find((reason) => reason !== false);
  return obstacle || wantsText ? { obstacle, pages: (await extractText(pdf)).text } : {};
}
