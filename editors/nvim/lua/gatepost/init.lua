local M = {}

---Starts the server and defines :Gatepost. Calling it again changes the options.
---@param options? gatepost.Options
function M.setup(options)
  if vim.fn.has('nvim-0.10') == 0 then
    error('gatepost: Neovim 0.10 or later is needed', 0)
  end
  local client, config, float = require('gatepost.client'), require('gatepost.config'), require('gatepost.float')
  local old_cmd = config.options.cmd
  config.set(options or {})

  vim.api.nvim_create_user_command('Gatepost', function(command)
    require('gatepost.commands').run(command.fargs)
  end, {
    nargs = '*',
    desc = 'Answer and control coding agents',
    complete = function(...)
      return require('gatepost.commands').complete(...)
    end,
  })

  local group = vim.api.nvim_create_augroup('gatepost', {})
  vim.api.nvim_create_autocmd('ColorScheme', { group = group, callback = float.define_highlights })
  vim.api.nvim_create_autocmd('DirChanged', { group = group, pattern = 'global', callback = client.follow_directory })
  for event, message in pairs({
    FocusGained = { 'gatepost/didFocus' },
    FocusLost = { 'gatepost/didBlur' },
    VimSuspend = { 'gatepost/didChangePresence', { present = false } },
    VimResume = { 'gatepost/didChangePresence', { present = true } },
  }) do
    vim.api.nvim_create_autocmd(event, {
      group = group,
      callback = function()
        client.notify(message[1], message[2])
      end,
    })
  end
  float.define_highlights()
  require('gatepost.keyboard').setup()
  require('gatepost.documents').setup(group)
  require('gatepost.signs').setup(group)
  if client.failure or config.options.cmd ~= old_cmd then
    require('gatepost.server').start()
  end
end

---Returns a copy of the server's status, or nil while it is not running.
---@return gatepost.Status?
function M.status()
  local status = require('gatepost.client').status
  return status and vim.deepcopy(status)
end

---Returns the mode and the number of pending approvals, escaped for 'statusline'.
---@return string
function M.statusline()
  local client = require('gatepost.client')
  local status = client.status
  if not status then
    return client.failure and 'Gatepost: off' or ''
  end
  local pending = status.pending > 0 and (', %d pending'):format(status.pending) or ''
  return 'Gatepost: ' .. status.text:gsub('%%', '%%%%') .. pending
end

return M
