import { execFileSync } from 'node:child_process';
import { appendFileSync, closeSync, mkdirSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codex } from '../../activities/programs/codex';
import { gemini } from '../../activities/programs/gemini';
import { SessionLog } from '../../activities/programs/session-log';
import { Transcript } from '../../activities/programs/transcript';
import type { Settings } from '../../project/settings/schema';

const SESSION = 'ee8fd2a3-cae3-4533-9164-e0b5fe0f3804';
const [BEFORE, START] = ['2026-01-01T00:00:00.000Z', '2026-01-02T00:00:00.000Z'];

const LOGS = {
  codex: {
    format: codex.log!,
    path: `sessions/2026/01/01/rollout-2026-01-01T00-00-00-${SESSION}.jsonl`,
    line: (id: string, timestamp: string, input: unknown) => ({
      timestamp,
      type: 'token_usage_record',
      payload: {
        response_id: id,
        usage: { input_tokens: input, cached_input_tokens: 400, output_tokens: 50 },
      },
    }),
  },
  gemini: {
    format: gemini.log!,
    path: 'tmp/project/chats/session-2026-01-01T00-00-ee8fd2a3.jsonl',
    line: (id: string, timestamp: string, input: unknown) => ({
      id,
      timestamp,
      type: 'gemini',
      tokens: { input, cached: 400, total: 1050 },
    }),
  },
};

test.each(Object.entries(LOGS))(
  "%s's count follows its log, and never goes down",
  (name, { format, path, line }) => {
    const folder = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'log-'));
    const file = join(folder, path);
    const transcript = new Transcript(name, { prices: {} } as Settings, (text) => text);
    transcript.session = SESSION;
    const log = new SessionLog(format, folder, `${folder}.kept`, () => Date.parse(START));
    const add = (id: string, input: unknown = 1000, at = START) =>
      appendFileSync(file, `${JSON.stringify(line(id, at, input))}\n`);
    const counted = () => (log.catchUp(transcript), transcript.spending.usage().inputTokens);

    expect(counted()).toBe(0);
    mkdirSync(dirname(file), { recursive: true });
    add('of an earlier invocation', 1000, BEFORE);
    for (const id of ['a', 'a', 'b']) add(id);
    appendFileSync(file, 'null\n{"half\n');
    expect(counted()).toBe(2000);

    add('a', 1);
    add('c', -1e9);
    expect(counted()).toBe(3050);

    writeFileSync(file, '');
    expect(counted()).toBe(3050);
    for (const id of ['b', 'd']) add(id);
    expect(counted()).toBe(4050);

    const heldOpen = openSync(file, 'a');
    rmSync(file);
    appendFileSync(heldOpen, `${JSON.stringify(line('e', START, 1000))}\n`);
    closeSync(heldOpen);
    expect(counted()).toBe(5050);

    execFileSync('mkfifo', [file]);
    expect(counted()).toBe(5050);
  },
);
