import { chunksOf } from '../../features/search/syntax/chunks';
import { outlineOf } from '../../features/search/syntax/outline';

/** Each has a comment on line 2, above a definition on lines 3 to 5. */
const SOURCES = [
  ['a.ts', 'Cart.total', 'class Cart {\n  // Adds up.\n  total(): number {\n    return 1;\n  }\n}'],
  ['a.js', 'total', 'use();\n// Adds up.\nconst total = () => {\n  return 1;\n};\nuse();'],
  [
    'a.py',
    'Cart.total',
    'class Cart:\n    # Adds up.\n    @property\n    def total(self):\n        return 1\nuse()',
  ],
  ['a.go', 'Cart.Total', 'package a\n// Adds up.\nfunc (c *Cart) Total() int {\n\treturn 1\n}\nvar x = 1'],
  ['a.rs', 'Cart.total', 'impl Cart {\n    /// Adds up.\n    fn total(&self) -> u8 {\n        1\n    }\n}'],
  ['a.java', 'Cart.total', 'class Cart {\n  /** Adds up. */\n  int total() {\n    return 1;\n  }\n}'],
  ['a.c', 'total', '#include <a.h>\n/* Adds up. */\nstatic int *total(void) {\n  return 0;\n}\nint x;'],
  ['a.cpp', 'Cart.total', '#include <a>\n// Adds up.\nint Cart::total() const {\n  return 1;\n}\nint x;'],
  ['a.cs', 'Cart.Total', 'class Cart {\n  /// Adds up.\n  public int Total() {\n    return 1;\n  }\n}'],
  ['a.rb', 'Cart.total', 'class Cart\n  # Adds up.\n  def total\n    1\n  end\nend'],
  ['a.kt', 'Cart.total', 'class Cart {\n  // Adds up.\n  fun total(): Int {\n    return 1\n  }\n}'],
];

async function chunks(path: string, text: string) {
  return chunksOf(text.split('\n'), await outlineOf(path, text));
}

test.each(SOURCES)('in %s, a definition and its comment are one chunk', async (path, symbol, text) => {
  expect(await chunks(path, text)).toContainEqual(
    expect.objectContaining({ symbol, startLine: 2, endLine: 5 }),
  );
});

test.each([
  ['a.txt', ''],
  ['a.ts', 'function long() {\n'],
  ['a.ts', 'class { ((( half written\n'],
])('a long %s that starts with %j is cut into pieces that miss no line', async (path, start) => {
  const text = start + Array.from({ length: 500 }, (_, at) => `  step(${at});`).join('\n');
  const pieces = await chunks(path, text);
  expect(pieces.map(({ startLine }) => startLine)).toEqual([
    1,
    ...pieces.slice(0, -1).map((one) => one.endLine + 1),
  ]);
  expect(pieces.at(-1)!.endLine).toBe(text.split('\n').length);
  expect(Math.max(...pieces.map(({ startLine, endLine }) => endLine - startLine))).toBeLessThan(90);
});
