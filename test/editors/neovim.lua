-- Edits main.flow with Neovim's own client, and prints what it saw.
local seen = {}

local function await(what, holds)
  assert(vim.wait(60000, holds, 20), 'never came true: ' .. what)
end

local function problems()
  return vim.tbl_map(function(one)
    return vim.api.nvim_buf_get_text(0, one.lnum, one.col, one.end_lnum, one.end_col, {})[1]
  end, vim.diagnostic.get(0))
end

local function has(text)
  return function()
    return vim.fn.search([[\V]] .. text, 'nw') > 0
  end
end

local function go(text)
  assert(vim.fn.search([[\V]] .. text, 'w') > 0, 'not found: ' .. text)
end

vim.cmd.edit('main.flow')
await('diagnostics', function() return #problems() > 0 end)
seen.problems = problems()

go('Explor:')
vim.lsp.buf.code_action({ apply = true })
await('the fix', function() return #problems() == 0 end)

go('found}')
await('semantic tokens', function()
  return vim.iter(vim.lsp.semantic_tokens.get_at_pos()):any(function(token) return token.type == 'variable' end)
end)
local params = vim.lsp.util.make_position_params(0, 'utf-16')
local items = vim.lsp.get_clients()[1]:request_sync('textDocument/completion', params, 60000).result
seen.completions = vim.tbl_map(function(item) return item.label end, items)

vim.lsp.buf.rename('where')
await('the renamed capture', has('{where}'))

go('part')
vim.lsp.buf.rename('piece')
await('the renamed flow', has('@call:piece'))

vim.lsp.buf.format({ timeout_ms = 60000 })
vim.cmd.wall()

go('piece')
vim.lsp.buf.definition()
await('the definition', function() return vim.fn.expand('%:t') == 'piece.flow' end)

seen.filetypes = vim.tbl_map(function(name) return vim.filetype.match({ filename = name }) end, { 'a.flow.test', 'a.js.flow' })
io.stdout:write(vim.json.encode(seen))
