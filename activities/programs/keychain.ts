import { spawnSync } from 'node:child_process';
import type { LoginStore } from './needs/needs';

const SECURITY = '/usr/bin/security';
/** A locked keychain asks for its password, and nobody may be there. */
const OPTIONS = { encoding: 'utf8', timeout: 5000 } as const;
/** `security -i` cuts a longer line. */
const LINE_LENGTH = 4000;
const NOT_FOUND = 44;

/** A password in the keychain of macOS, which no sandbox can reach. Nothing if there is no such item. */
export function keychainItem(service: string, account: string): LoginStore | undefined {
  const item = ['-a', account, '-s', service];
  const read = (): string | undefined => {
    const { status, stdout } = spawnSync(SECURITY, ['find-generic-password', ...item, '-w'], OPTIONS);
    // After any other failure it is empty, which counts as not readable just now.
    return status === NOT_FOUND ? undefined : String(stdout ?? '').trim();
  };
  const write = (text: string): Promise<void> => {
    const args = ['add-generic-password', '-U', ...item, '-X', Buffer.from(text).toString('hex')];
    // On stdin if it fits, where `ps` does not show it.
    const input = `${args.map((word) => JSON.stringify(word)).join(' ')}\n`;
    const { status, stderr } = spawnSync(SECURITY, input.length < LINE_LENGTH ? ['-i'] : args, {
      ...OPTIONS,
      input,
    });
    return status === 0 ? Promise.resolve() : Promise.reject(new Error(`the keychain refused: ${stderr}`));
  };
  return read() ? { read, write } : undefined;
}
