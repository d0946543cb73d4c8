import { LocalModel, type ModelSource } from '../../features/search/embeddings/model-source';
import { Project } from './project';

const FILES = {
  'src/http.ts': 'export function parseHTTPHeaders(raw: string) {\n  return raw.split("\\n");\n}\n',
  'src/server.ts': 'parseHTTPHeaders(one);\nparseHTTPHeaders(two);\nparseHTTPHeaders(three);\n',
  'src/queue.py': 'def drain_queue(jobs):\n    raise Error("there is no such token in it")\n',
  'src/token.py': 'class Token:\n    """A token, and each token like it."""\n',
  'test/queue.py': 'def drain_queue(jobs):\n    assert drain_queue\n',
  'docs/café.md': '# Crème brûlée\n\n设置用户密码\n',
};

test('a hit has its place, its symbol and its text', async () => {
  const { hits } = await new Project(FILES).index.search('parseHTTPHeaders', { limit: 1 });
  const text = FILES['src/http.ts'].trimEnd();
  const place = { path: 'src/http.ts', startLine: 1, endLine: 3 };
  expect(hits).toEqual([{ ...place, score: expect.any(Number), symbol: 'parseHTTPHeaders', text }]);
});

test('the best file comes first', async () => {
  const project = new Project(FILES);
  const expected = {
    parse_http_headers: 'src/http.ts',
    'where is a header parsed?': 'src/http.ts',
    drainQueue: 'src/queue.py',
    'tests of drain_queue assert': 'test/queue.py',
    'there is no such token in it': 'src/queue.py',
    token: 'src/token.py',
    'creme brulee': 'docs/café.md',
    密码: 'docs/café.md',
  };
  for (const [query, path] of Object.entries(expected))
    expect([query, (await project.find(query))[0]]).toEqual([query, path]);
  expect(await project.find('zeppelin')).toEqual([]);
});

test('no query is read as syntax', async () => {
  const project = new Project(FILES);
  const noise = [
    '"',
    "'; DROP TABLE files; --",
    '*',
    'NEAR(',
    'AND OR NOT',
    'names:',
    '^{(',
    '\0',
    '\ud800',
    '\u0301',
  ];
  for (const text of [...noise, '', '_', '$', '𠀀𠀁', 'x'.repeat(1e6)]) {
    await project.find(text);
    expect(await project.find(`drain ${text}`)).toContain('src/queue.py');
  }
});

test('a bad limit or mode is refused', async () => {
  const { index } = new Project(FILES);
  await expect(index.search('a', { limit: 0 })).rejects.toThrow('the limit must be');
  await expect(index.search('a', { mode: 'fuzzy' as never })).rejects.toThrow('the mode must be');
});

describe('with a model', () => {
  const TOPICS = [/car|automobile/, /fruit|apple/, /./];
  const GARAGE = {
    'a.py': 'def start_car():\n    pass\n\ndef peel():\n    apple\n',
    'b.py': 'def other():\n    pass\n',
  };

  /** It knows two topics, and notes what it is asked. test/model has the real one. */
  function topicModel(asked: string[] = []): ModelSource {
    const embed = async (text: string) => (asked.push(text), TOPICS.map((topic) => Number(topic.test(text))));
    return {
      state: () => ({ name: 'topics', state: 'ready', id: 'topics' }),
      load: async () => ({ id: 'topics', embed }),
    };
  }

  test.each(['semantic', 'hybrid'] as const)(
    '%s search finds other words for the same thing',
    async (mode) => {
      const project = new Project(GARAGE, { model: topicModel() });
      expect(await project.find('automobile', { mode: 'text' })).toEqual([]);
      const result = await project.index.search('automobile', { mode, limit: 1 });
      expect(result).toEqual({ mode, hits: [expect.objectContaining({ symbol: 'start_car' })] });
    },
  );

  test('an edit embeds only the chunk that changed', async () => {
    const asked: string[] = [];
    const project = new Project(GARAGE, { model: topicModel(asked) });
    await project.index.build();
    asked.length = 0;
    project.write({ 'a.py': GARAGE['a.py'].replace('apple', 'pear') });
    await project.find('fruit');
    expect(asked).toEqual(['fruit', expect.stringContaining('pear')]);
  });

  test('if it cannot be loaded, search goes by text and says why', async () => {
    const project = new Project({
      ...GARAGE,
      '../model/tokenizer.json': '{}',
      '../model/model.onnx': '',
      '../search/runtime/node_modules/onnxruntime-node/package.json': '{}',
      '../search/runtime/node_modules/onnxruntime-node/index.js': 'throw new Error("not for this machine")',
    });
    const index = project.open({ model: new LocalModel(project.home, project.path('../model'), {}) });
    const { hits, mode, notice } = await index.search('apple', { mode: 'semantic' });
    expect([hits[0]?.symbol, mode]).toEqual(['peel', 'text']);
    expect(notice).toMatch(/text only.*not for this machine/);
    expect((await index.status()).model).toMatchObject({ state: 'failed', problem: 'not for this machine' });
  });
});
