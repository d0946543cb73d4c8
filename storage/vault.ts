import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { writeDurably } from './files';
import { Lock } from './lock';

const SEALED = /^<<sealed:([\w-]+)\.([\w-]+)\.([\w-]+)>>$/;

/** Turns a secret into a token that can travel through history and templates as ordinary text. */
export class Vault {
  constructor(private readonly keyFile: string) {}

  async seal(secret: string): Promise<string> {
    if (secret === '') return secret;
    await Lock.during(`${this.keyFile}.lock`, async () => {
      if (!existsSync(this.keyFile)) await writeDurably(this.keyFile, randomBytes(32));
    });
    const nonce = randomBytes(12);
    const cipher = createCipheriv('aes-256-gcm', readFileSync(this.keyFile), nonce);
    const body = Buffer.concat([cipher.update(secret), cipher.final()]);
    return `<<sealed:${[nonce, body, cipher.getAuthTag()].map((part) => part.toString('base64url')).join('.')}>>`;
  }

  /** A secret that came in a raw signal was never sealed, and stands for itself. */
  unseal(token: string): string {
    const [nonce, body, tag] = (SEALED.exec(token) ?? [])
      .slice(1)
      .map((part) => Buffer.from(part, 'base64url'));
    if (!nonce || !body || !tag) return token;
    const decipher = createDecipheriv('aes-256-gcm', readFileSync(this.keyFile), nonce).setAuthTag(tag);
    return Buffer.concat([decipher.update(body), decipher.final()]).toString();
  }
}
