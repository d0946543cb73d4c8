import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openWorkspace } from '../../features';
import { addEndpoint, changeEndpoint, listEndpoints, removeEndpoint } from '../../project/agents/endpoints';

const url = 'http://127.0.0.1:9/v1';
const NOISE = 'madeUp7Qx2Lp9Zk4Vb8Nm3Rt6Yw1Hs5D';
const root = mkdtempSync(join(tmpdir(), 'endpoints-'));
afterAll(() => rmSync(root, { recursive: true }));

function project(settings = '', homeSettings = '') {
  const [cwd, home] = [mkdtempSync(join(root, 'project-')), mkdtempSync(join(root, 'home-'))];
  for (const name of ['.git', '.tenuto']) mkdirSync(join(cwd, name));
  const [file, homeFile] = [join(cwd, '.tenuto/config.yaml'), join(home, 'config.yaml')];
  writeFileSync(file, settings);
  writeFileSync(homeFile, homeSettings);
  const env = { HOME: home, TENUTO_HOME: home, lower_key: 'OPENSESAME' };
  return {
    workspace: openWorkspace({ cwd, env }),
    text: () => readFileSync(file, 'utf8'),
    homeText: () => readFileSync(homeFile, 'utf8'),
  };
}

function refusal(work: () => unknown) {
  try {
    work();
  } catch (error) {
    return (error as Error).message;
  }
  throw new Error('it was accepted');
}

describe('a key', () => {
  const PLAIN_KEYS: [field: string, value: string, key?: string][] = [
    ['keyVariable', `gsk_${NOISE}`],
    ['keyVariable', `hf_${'madeUp'.repeat(6)}`],
    ['keyVariable', 'AIzaMade_up_key_with_many_underscores_0'],
    ['keyVariable', 'AB12'.repeat(8)],
    ['url', `${url}?api_key=made-up`, 'made-up'],
    ['url', `${url}?x=${NOISE}`, NOISE],
    ['url', `${url}/sk-${NOISE}`, NOISE],
    ['model', `sk-${NOISE}`],
  ];

  test.each([...PLAIN_KEYS, ['keyVariable', 'hunter2'], ['keyVariable', 'OPENSESAME']])(
    'in %s is neither stored nor repeated: %s',
    (...[field, value, key = value]) => {
      const before = `endpoints: {old: {url: "${url}"}}\n`;
      const { workspace, text } = project(before);
      const endpoint = { url, [field]: value };
      for (const work of [
        () => addEndpoint(workspace, 'new', endpoint),
        () => changeEndpoint(workspace, 'old', endpoint),
      ]) {
        expect(refusal(work)).toMatch(/key/);
        expect(refusal(work)).not.toContain(key);
      }
      expect(text()).toBe(before);
    },
  );

  test.each(PLAIN_KEYS)(
    'in a settings file is refused and not repeated: %s %s',
    (...[field, value, key = value]) => {
      const { workspace } = project(JSON.stringify({ endpoints: { old: { url, [field]: value } } }));
      expect(refusal(() => workspace.settings)).toContain(`endpoints.old.${field}`);
      expect(refusal(() => workspace.settings)).not.toContain(key);
    },
  );

  test('is not repeated when the file is not valid YAML', () => {
    const { workspace } = project(`endpoints:\n  old:\n    keyVariable: A\n    keyVariable: gsk_${NOISE}\n`);
    expect(refusal(() => workspace.settings)).toMatch(/must be unique at line 4, column 5$/);
  });

  test.each([
    { keyVariable: 'AZURE_OPENAI_GPT4O_EASTUS2_API_KEY' },
    { keyVariable: 'lower_key' },
    { url: `${url}/accounts/${'ab12'.repeat(8)}/ai?api-version=2025-01-01-preview` },
    { model: 'hf_org/Qwen3-Coder-480B-A35B-Instruct' },
  ])('is not seen in %j', (fields) => {
    expect(addEndpoint(project().workspace, 'new', { url, ...fields })).toMatchObject(fields);
  });
});

const SETTINGS = `# Ours
budget: 5 # a night
endpoints:
  one:
    url: ${url} # the lab
    # Cheap enough
    model: small
    keyVariable: ONE_KEY
  # spare: { url: ${url} }
  two:
    url: ${url}

# Prices follow
prices: {}
`;

test.each(['\n', '\r\n'])('an edit changes only its own lines, which end with %j', (ending) => {
  const saved = (text: string) => text.replaceAll('\n', ending);
  const { workspace, text } = project(saved(SETTINGS));
  changeEndpoint(workspace, 'one', { url: `${url}2`, model: 'large' });
  const edited = SETTINGS.replace('v1 #', 'v12 #').replace('small\n    keyVariable: ONE_KEY', 'large');
  expect(text()).toBe(saved(edited));
  removeEndpoint(workspace, 'two');
  expect(text()).toBe(saved(edited.replace(`  two:\n    url: ${url}\n`, '')));
  removeEndpoint(workspace, 'one');
  expect(workspace.settings.endpoints).toEqual({});
  expect(text()).toMatch(/Ours.*a night.*spare.*Prices follow/s);
});

test('an endpoint of the home is changed there, and the default runner is not removed', () => {
  const { workspace, text, homeText } = project('runner: one\n', SETTINGS);
  expect(listEndpoints(workspace).map(({ name }) => name)).toEqual(['one', 'two']);
  changeEndpoint(workspace, 'two', { url, model: 'new' });
  expect(homeText()).toContain('model: new');
  expect(text()).toBe('runner: one\n');
  expect(() => removeEndpoint(workspace, 'one')).toThrow('Change the setting `runner` first');
  expect(() => removeEndpoint(workspace, 'three')).toThrow('there is no endpoint');
});
