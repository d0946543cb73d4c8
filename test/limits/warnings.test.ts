import { checkLimits } from '../../project/limits/check';
import { compileSource } from '../../project/flows';
import { readSettings } from '../../project/settings/read';
import { sandbox } from '../project/sandbox';
import { hook } from './support';

function warningsFor(flow: string, settings: object) {
  const { cwd } = sandbox({ 'a.flow': flow, '.claude/settings.json': JSON.stringify(settings) });
  const [homePath, variables] = [`${cwd}/../home/.tenuto`, { ANTHROPIC_API_KEY: 'made-up' }];
  const compiled = compileSource('a.flow', { cwd, homePath });
  return checkLimits(compiled, { cwd, variables, settings: readSettings(cwd, homePath, variables) }).warnings;
}

const RULE = { permissions: { deny: ['Bash(rm *)'] } };
const STOP = { hooks: { Stop: [hook('', 'npm test')] } };
const CHOSEN_LATER = 'Bash:"echo codex":who -> general-purpose(using={who})';

test.each<[string, object, string[]]>([
  ['general-purpose -> claude:"Work"', RULE, []],
  ['codex:"Work"', RULE, ['`codex` does not apply `Bash(rm *)` in .claude/settings.json.']],
  ['general-purpose', STOP, ['The built-in agent does not apply the Stop hook in .claude/settings.json.']],
  [
    CHOSEN_LATER,
    RULE,
    [
      'If `using` chooses a program other than `claude`, it does not apply `Bash(rm *)` in .claude/settings.json.',
    ],
  ],
  [CHOSEN_LATER, STOP, [expect.stringMatching(/^The built-in agent/), expect.stringMatching(/^If `using`/)]],
  [CHOSEN_LATER, {}, []],
])(
  'a limit that a runner does not apply is named before the run starts: %s %j',
  (flow, settings, warnings) => {
    expect(warningsFor(flow, settings)).toEqual(warnings);
  },
);
