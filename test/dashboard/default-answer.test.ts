import type { Question } from '../../index';
import { replyWith } from '../../protocol/questions';

test('a default that is sent back as it was shown stands for the real one', () => {
  const question = { default: 'token=[secret]\r\nend' } as Question;
  expect(replyWith('token=[secret]\nend', question)).toEqual({ decision: 'approve' });
  expect(replyWith('token=other\nend', question)).toEqual({ text: 'token=other\nend' });
  expect(replyWith('', {} as Question)).toEqual({ text: '' });
});
