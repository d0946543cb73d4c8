import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { decryptWith, encryptWith } from './cipher';
import { StorageError } from './errors';
import { ifPresent, writeDurably } from './files';
import { Lock } from './lock';

const SEALED = /^<<sealed:([\w-]+)\.([\w-]+)\.([\w-]+)>>$/;

/** Turns a secret into a token that can travel through history and templates as ordinary text. */
export class Vault {
  /** The first shared key seals, or with none, the key in `keyFile`. Any of them unseals. */
  constructor(
    private readonly keyFile: string,
    private readonly sharedKeys: Buffer[] = [],
    private readonly isForManyMachines = false,
  ) {}

  async seal(secret: string): Promise<string> {
    if (secret === '') return secret;
    const { nonce, body, tag } = encryptWith(
      this.sharedKeys[0] ?? (await this.ownKey()),
      Buffer.from(secret),
    );
    return `<<sealed:${[nonce, body, tag].map((part) => part.toString('base64url')).join('.')}>>`;
  }

  /** A secret that came in a raw signal was never sealed, and stands for itself. */
  unseal(token: string): string {
    const [nonce, body, tag] = (SEALED.exec(token) ?? [])
      .slice(1)
      .map((part) => Buffer.from(part, 'base64url'));
    if (!nonce || !body || !tag) return token;
    for (const key of [...this.sharedKeys, ...(ifPresent(() => [readFileSync(this.keyFile)]) ?? [])]) {
      // A token does not say which key sealed it.
      const secret = decryptWith(key, { nonce, body, tag });
      if (secret) return secret.toString();
    }
    throw new StorageError(
      `a secret was sealed with a key that is neither in TENUTO_ENCRYPTION_KEY nor in ${this.keyFile}`,
    );
  }

  private async ownKey(): Promise<Buffer> {
    if (this.isForManyMachines)
      throw new StorageError('in a pool, secrets need TENUTO_ENCRYPTION_KEY, the same on every machine');
    await Lock.during(`${this.keyFile}.lock`, async () => {
      if (!existsSync(this.keyFile)) await writeDurably(this.keyFile, randomBytes(32));
    });
    return readFileSync(this.keyFile);
  }
}
