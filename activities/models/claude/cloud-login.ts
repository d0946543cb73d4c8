import { execFile, type ExecFileException } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { CLOUD_NAMES } from '../../../project/claude-service';
import type { Variables } from '../../../project/variables';
import { oneLine } from '../../../protocol/text';
import { digest } from '../../../storage/digest';
import { DIST } from '../../../storage/package';
import { ServiceError } from '../provider';
import { loginVariables } from './login-variables';

const MAIN = join(DIST, 'activities', 'models', 'claude', 'cloud-login-main.js');
const TIMEOUT_MS = 45_000;
/** Credentials are renewed this long before they expire. */
const MARGIN_MS = 5 * 60_000;
const LONGEST_KEPT_MS = 60 * 60_000;

/** The libraries say only this when the machine's own source of credentials does not answer. */
const NONE_FOUND = /could not load (credentials from any providers|the default credentials)|metadata/i;

const ADVICE = {
  bedrock: 'Set AWS_PROFILE and log in, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY',
  vertex: 'Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS',
};

const credentialsSchema = z.object({
  /** The id of an AWS key, or the Google project whose quota is used. */
  id: z.string().optional(),
  secret: z.string(),
  sessionToken: z.string().optional(),
  expiresAt: z.number().optional(),
});

const replySchema = z.union([credentialsSchema, z.object({ failure: z.string(), isPassing: z.boolean() })]);

export type Credentials = z.infer<typeof credentialsSchema>;
export type LoginReply = z.infer<typeof replySchema>;

/** A search that is under way is here too, so that a fan-out of agents makes only one. */
const kept = new LRUCache<string, Promise<Credentials>>({ max: 100, ttl: LONGEST_KEPT_MS });
/** The logins for which a search has ever succeeded. */
const proven = new LRUCache<string, true>({ max: 1000 });

/**
 * The credentials that a cloud's own library finds in profiles, files or the machine's role. Those libraries read only
 * `process.env`, so the search runs in a process that has the run's variables.
 */
export class CloudLogin {
  private readonly key: string;
  private reused?: Promise<Credentials>;

  constructor(
    private readonly cloud: keyof typeof ADVICE,
    private readonly variables: Variables,
  ) {
    this.key = digest(JSON.stringify([cloud, variables]));
  }

  async credentials(): Promise<Credentials> {
    this.reused = kept.get(this.key);
    if (this.reused) return this.reused;
    const search = this.search();
    kept.set(this.key, search);
    try {
      const { expiresAt = Infinity } = await search;
      const ttl = Math.min(expiresAt - Date.now() - MARGIN_MS, LONGEST_KEPT_MS);
      kept.delete(this.key);
      if (ttl >= 1) kept.set(this.key, search, { ttl: Math.floor(ttl) });
    } catch {
      kept.delete(this.key);
    }
    return search;
  }

  /** Returns whether the last ones were from an earlier search, so that a new one may find others. */
  forget(): boolean {
    if (!this.reused || kept.get(this.key) === this.reused) kept.delete(this.key);
    return this.reused !== undefined;
  }

  private async search(): Promise<Credentials> {
    // No relative path may lead into a project, where agents write.
    const options = { env: loginVariables(this.variables), cwd: '/', timeout: TIMEOUT_MS };
    const reply = await promisify(execFile)(process.execPath, [MAIN, this.cloud], options).then(
      ({ stdout }) => replySchema.parse(JSON.parse(stdout)),
      ({ killed, code, message, stderr }: ExecFileException): LoginReply => ({
        failure: killed ? 'the search for them timed out' : stderr || message,
        // With no exit code, it was killed, or the machine had no room to start it.
        isPassing: typeof code !== 'number',
      }),
    );
    if (!('failure' in reply)) {
      proven.set(this.key, true);
      return reply;
    }
    const message = `no credentials for ${CLOUD_NAMES[this.cloud]} (${oneLine(reply.failure, 500)})`;
    throw reply.isPassing || (proven.has(this.key) && NONE_FOUND.test(reply.failure))
      ? new ServiceError('temporary', message)
      : new ServiceError('fatal', `${message}. ${ADVICE[this.cloud]}`);
  }
}
