-- What the plugin tells the user and other plugins.
local text = require('gatepost.text')

local M = {}

local MIN_TITLE = 13 -- cells, enough to tell which agent asks

---@param message string
---@param level? integer
function M.say(message, level)
  -- ft keeps notification plugins from rendering a command as Markdown.
  vim.notify(message, level or vim.log.levels.INFO, { title = 'Gatepost', ft = 'text' })
end

---@param message string
function M.fail(message)
  M.say('Gatepost: ' .. message, vim.log.levels.WARN)
end

---Keeps "-- INSERT --" and its like from replacing a message, until the user is back in Normal mode.
local function suspend_showmode()
  if vim.o.showmode and not vim.api.nvim_get_mode().mode:find('^n') then
    vim.o.showmode = false
    vim.api.nvim_create_autocmd('ModeChanged', { pattern = '*:n*', once = true, command = 'set showmode' })
  end
end

---Says something that the user did not ask for, without interrupting: a message that
---is too long, or follows another, would raise the hit-enter prompt and swallow a key.
---@param message string
---@param level? integer without one, it may go unseen while the user types
---@param hint? string ends the message, and is never cut
function M.mention(message, level, hint)
  if vim.api.nvim_get_mode().mode:find('^[cr]') then
    vim.defer_fn(function()
      M.mention(message, level, hint)
    end, 200)
    return
  end
  hint = hint or ''
  if level then
    suspend_showmode()
  end
  vim.cmd.redraw()
  M.say(text.clip(message, vim.v.echospace - text.width(hint), '… (cut short)') .. hint, level)
end

---Announces an approval on one line. Where that is too long, the title gives way before the subject.
---@param approval gatepost.Approval
---@param on_screen? gatepost.Approval the one whose prompt is open
function M.announce(approval, on_screen)
  local subject, hint = approval.subject.summary, on_screen and '' or '  [:Gatepost]'
  if on_screen and on_screen.id ~= approval.id then
    return M.mention('Also waiting: ' .. subject, vim.log.levels.WARN)
  end
  local title = approval.title:gsub('[^?]$', '%0:')
  local room = vim.v.echospace - text.width(subject .. hint) - 1
  M.mention(room < MIN_TITLE and subject or text.clip(title, room, '…:') .. ' ' .. subject, vim.log.levels.WARN, hint)
end

---Rings the terminal's bell, which 'belloff' does not govern.
function M.ring()
  local in_terminal = vim.iter(vim.api.nvim_list_uis()):any(function(ui)
    return ui.stdout_tty
  end)
  if in_terminal and vim.api.nvim_ui_send then
    vim.api.nvim_ui_send('\a')
  elseif in_terminal then
    vim.api.nvim_chan_send(vim.v.stderr, '\a')
  end
end

---Fires the User event `Gatepost<name>`.
---@param name string
---@param data table
function M.emit(name, data)
  if vim.fn.exists('#User') == 1 then
    vim.api.nvim_exec_autocmds('User', { pattern = 'Gatepost' .. name, data = data, modeline = false })
  end
end

return M
