-- The configuration under test. It records what the plugin says in vim.g.said and vim.g.events.
vim.o.laststatus = 3
vim.o.statusline = "%f %m%=%{%v:lua.require'gatepost'.statusline()%} "
vim.g.said, vim.g.events = '', ''

local notify = vim.notify
vim.notify = function(message, ...)
  vim.g.said = vim.g.said .. message .. '\n'
  notify(message, ...)
end

vim.api.nvim_create_autocmd('User', {
  pattern = 'Gatepost*',
  callback = function(event)
    vim.g.events = vim.g.events .. event.match .. ' '
  end,
})

vim.api.nvim_create_autocmd('FocusLost', { command = "let g:events ..= 'FocusLost '" })

require('gatepost').setup()
