vim.filetype.add({
  extension = { flow = 'tenuto' },
  pattern = { ['.*%.flow%.test'] = 'tenuto', ['.*%.[cm]?jsx?%.flow'] = 'javascript' },
})
vim.lsp.config('tenuto', {
  cmd = { 'tenuto', 'lsp', '--stdio' },
  filetypes = { 'tenuto' },
  root_markers = { '.git' },
})
vim.lsp.enable('tenuto')
