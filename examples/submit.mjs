// Submits a flow, answers its question and reads the result. Run `npm run build`, then `node examples/submit.mjs`.
import { Tenuto } from 'tenuto';

const flow = `
  @ask-human(choices=["eu", "us"]):"Where should {{APP}} go?":region ->
  Bash:"echo Deployed {{APP}} to {region}"
`;

const tenuto = new Tenuto();
try {
  const run = await tenuto.start({ name: 'deploy', text: flow }, { params: { APP: 'shop' } });

  const question = await run.nextQuestion();
  console.log(question.prompt);
  await run.answer({ question: question.id, text: question.choices[0] });

  const { status, output } = await run.result();
  console.log(`${status}: ${output}`);
} finally {
  await tenuto.close();
}
