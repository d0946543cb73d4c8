import { type ModelRequest, modelsFor } from '../../project/model-choice';
import { RUN_SETTINGS } from '../../project/settings/schema';
import { schemaOf } from '../../project/settings/setting';

const [OPUS, SONNET, HAIKU] = ['claude-opus-5-6', 'claude-sonnet-5-6', 'claude-haiku-5-5'];
const CHAIN = { fallbackModels: ['opus', SONNET, 'haiku'] };
const url = 'http://127.0.0.1:1/v1';
const ENDPOINTS = { endpoints: { local: { url, model: 'small' }, bare: { url } } };

test.each<[ModelRequest, object, (string | undefined)[]]>([
  [{ runner: 'anthropic' }, {}, [SONNET]],
  [{ runner: 'anthropic' }, { model: 'Opus' }, [OPUS]],
  [{ runner: 'anthropic', model: 'claude-next' }, CHAIN, ['claude-next']],
  [{ runner: 'anthropic', base: 'judge' }, { model: 'opus' }, [HAIKU]],
  [{ runner: 'anthropic' }, CHAIN, [SONNET, HAIKU]],
  [{ runner: 'anthropic', model: OPUS }, CHAIN, [OPUS, SONNET, HAIKU]],

  [{ runner: 'claude' }, {}, ['sonnet']],
  [{ runner: 'claude', base: 'judge' }, {}, ['haiku']],
  [{ runner: 'claude', model: OPUS }, CHAIN, [OPUS, SONNET, 'haiku']],
  [{ runner: 'claude' }, { ...CHAIN, model: 'gpt-large' }, [undefined]],

  [{ runner: 'codex' }, {}, [undefined]],
  [{ runner: 'codex', model: 'opus' }, CHAIN, [undefined]],
  [{ runner: 'codex', model: 'gpt-large' }, { fallbackModels: ['gpt-large', 'gpt-small'] }, ['gpt-large']],
  [{ runner: 'codex', model: 'opus' }, { runner: 'codex', model: 'gpt-large' }, ['gpt-large']],
  [{ runner: 'codex', base: 'judge' }, { runner: 'codex', fastModel: 'gpt-small' }, ['gpt-small']],
  [{ runner: 'gemini' }, { runner: 'codex', model: 'gpt-large' }, [undefined]],

  [{ runner: 'local' }, { ...ENDPOINTS, runner: 'local', model: 'large' }, ['small']],
  [{ runner: 'local', base: 'judge' }, ENDPOINTS, ['small']],
  [{ runner: 'local', model: 'large' }, ENDPOINTS, ['large']],
  [{ runner: 'local', model: 'opus' }, { ...ENDPOINTS, ...CHAIN }, ['small']],
  [{ runner: 'local', model: OPUS }, { ...ENDPOINTS, ...CHAIN }, [OPUS]],
  [{ runner: 'bare', model: 'opus' }, ENDPOINTS, [undefined]],
])('%j with the settings %j tries %j', (request, settings, models) => {
  expect(modelsFor(request, schemaOf(RUN_SETTINGS).parse(settings))).toStrictEqual(models);
});
