import { createCipheriv } from 'node:crypto';
import sharp, { type Sharp } from 'sharp';

export function plain(width: number, height: number): Sharp {
  return sharp({ create: { width, height, channels: 3, background: 'teal' } });
}

/** No format can compress it. */
export function noise(side: number): Sharp {
  const cipher = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16));
  return sharp(cipher.update(Buffer.alloc(side * side * 3)), {
    raw: { width: side, height: side, channels: 3 },
  });
}

/** Page n says "Words n". A locked one needs a password. `padding` is a number of bytes that no page uses. */
export function pdf(pages: number, { isLocked = false, padding = 0 } = {}): Buffer {
  const numbers = Array.from({ length: pages }, (_, index) => index + 1);
  const stream = (data: string) => `<< /Length ${data.length} >>\nstream\n${data}\nendstream`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages} /Kids [${numbers.map((page) => `${2 * page + 2} 0 R`).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    ...numbers.flatMap((page) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 200 200] /Contents ${2 * page + 3} 0 R /Resources << /Font << /F 3 0 R >> >> >>`,
      stream(`BT /F 12 Tf 20 100 Td (Words ${page}) Tj ET`),
    ]),
    stream('x'.repeat(padding)),
  ];
  let body = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const key = `<${'ab'.repeat(32)}>`;
  const lock = `/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`;
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${isLocked ? lock : ''} >>\n`;
  return Buffer.from(`${body}${table}${trailer}startxref\n${body.length}\n%%EOF\n`);
}
