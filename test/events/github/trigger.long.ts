import { createHmac } from 'node:crypto';
import { type Folder, until, useWorld } from '../../support/world';
import type { Json } from './reply';
import { GitHubStandIn } from './stand-in';

const world = useWorld();
let site: GitHubStandIn;
let project: Folder;

beforeAll(async () => {
  site = await GitHubStandIn.start();
  project = world.project().withEnv(site.variables);
});
afterAll(() => site.close());

/** Returns once a poll has dealt with all that has happened, and its runs have ended. */
async function settled(list: string) {
  const polls = () => site.requests.filter(({ path }) => path.includes(list)).length;
  const before = polls();
  await until(() => polls() >= before + 2);
  const { triggers } = project.client();
  await until(async () => (await triggers.list()).every(({ waiting, open }) => waiting + open.length === 0));
}

test('a label starts one run: by webhook and poll, and while Tenuto is down', async () => {
  project.write({
    'label.flow': `@on(github="issues.labeled", label="agent", every=1s)
      Bash:"echo {event.number} {event.issue.title} >> ran"`,
  });
  const { webhook } = await project.json('trigger', 'add', 'label.flow');
  let body = '';
  site.onEvent = (_, payload) => (body = JSON.stringify(payload));
  const deliver = async (secret: string) => {
    const signature = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
    const headers = { 'x-github-event': 'issues', 'x-hub-signature-256': signature };
    const response = await fetch(webhook.url, { method: 'POST', headers, body });
    return { status: response.status, ...((await response.json()) as Json) };
  };
  const label = (login: string, title: string) =>
    site.issues.label(site.issues.open('stranger', { title }).number, login, 'agent');

  label('will', '$(touch pwned)');
  expect((await deliver('wrong')).status).toBe(401);
  const { runs } = await deliver(webhook.secret);
  expect(await deliver(webhook.secret)).toEqual({ status: 200, runs: [runs[0]], duplicate: true });
  await settled('/issues/events');

  await project.tenuto('down');
  label('trish', 'Cannot write');
  label('maya', 'While down');
  await project.tenuto('up');
  await settled('/issues/events');
  expect((await deliver(webhook.secret)).duplicate).toBe(true);
  expect([project.read('ran'), project.has('pwned')]).toEqual(['1 $(touch pwned)\n3 While down\n', false]);
  await project.client().triggers.remove('label');
});

test("a flow that answers comments, with its user's token, does not answer itself", async () => {
  project.write({
    'post.js': `fetch(process.env.GITHUB_API_URL + '/repos/acme/shop/' + process.argv[2], {
      method: 'POST',
      headers: { authorization: 'Bearer ' + process.env.GITHUB_TOKEN, accept: 'application/vnd.github+json' },
      body: '{"body":"Done"}',
    }).then((response) => response.text()).then(console.log)`,
    'reply.flow': `@on(github="issue_comment.created", every=1s)
      Bash:"node post.js issues/{event.number}/comments"`,
  });
  await project.client().triggers.add('reply.flow');
  const { number } = site.issues.open('will');
  const bodies = () => site.issues.commentsOn(number).map(({ body }) => body);
  for (const count of [2, 4]) {
    site.issues.comment(number, site.login, 'Go');
    await until(() => bodies().length >= count);
    await settled('/issues/comments');
  }
  expect(bodies()).toEqual(['Go', 'Done', 'Go', 'Done']);
  expect(site.violations).toEqual([]);
});
