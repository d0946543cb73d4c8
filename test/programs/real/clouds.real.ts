import { serviceModel } from '../../../project/claude-service';
import type { Variables } from '../../../project/variables';
import { AWS_KEYS, NO_METADATA, startCloudService, TOKEN } from '../../services/cloud-service';
import { useRig } from './rig';
import { VENDORS } from './vendors';

const { world, services, answers, using } = useRig();

const CLOUDS: Record<string, (url: string) => Variables> = {
  Bedrock: (url) => ({
    CLAUDE_CODE_USE_BEDROCK: '1',
    ANTHROPIC_BEDROCK_BASE_URL: `${url}/bedrock`,
    AWS_REGION: 'eu-west-1',
    AWS_ACCESS_KEY_ID: AWS_KEYS.id,
    AWS_SECRET_ACCESS_KEY: AWS_KEYS.secret,
  }),
  'Vertex AI': (url) => ({
    CLAUDE_CODE_USE_VERTEX: '1',
    CLAUDE_CODE_SKIP_VERTEX_AUTH: '1',
    ANTHROPIC_VERTEX_BASE_URL: `${url}/vertex/v1`,
    ANTHROPIC_VERTEX_PROJECT_ID: 'shop',
    ANTHROPIC_AUTH_TOKEN: TOKEN,
  }),
  Foundry: (url) => ({
    CLAUDE_CODE_USE_FOUNDRY: '1',
    ANTHROPIC_FOUNDRY_BASE_URL: `${url}/foundry/anthropic`,
    ANTHROPIC_FOUNDRY_API_KEY: TOKEN,
  }),
};

test.each(Object.keys(CLOUDS))(
  "claude reaches %s, and names its model as Tenuto's own agent does",
  async (name) => {
    const cloud = await startCloudService(world.model);
    world.afterTest(cloud.close);
    const variables = CLOUDS[name](cloud.url);
    answers(
      { call: VENDORS.claude.shell('echo "$MAX_THINKING_TOKENS ${GITHUB_TOKEN:-hidden}"') },
      { text: 'Done.' },
    );
    const run = await using('claude')
      .withEnv({ ...variables, ...NO_METADATA, MAX_THINKING_TOKENS: '8000', GITHUB_TOKEN: 'hush' })
      .withEnv({ ANTHROPIC_BASE_URL: undefined, CLAUDE_CODE_OAUTH_TOKEN: undefined })
      .run('claude(model=claude-opus-5-6):"Work"');
    expect(run).toMatchObject({ status: 'completed', output: 'Done.' });
    expect(services.asks.at(-1)?.results.join()).toContain('8000 hidden');
    expect(`${cloud.paths.at(-1)} ${services.asks.at(-1)?.model}`).toContain(serviceModel('opus', variables));
  },
);
