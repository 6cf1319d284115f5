-- Floating windows of plain, highlighted text.
local config = require('gatepost.config')
local text = require('gatepost.text')

local M = {}

local api = vim.api
local namespace = api.nvim_create_namespace('gatepost.float')

local links = {
  Title = 'FloatTitle',
  Subject = 'Function',
  Dim = 'Comment',
  Key = 'Special',
  Allow = 'DiagnosticOk',
  Deny = 'DiagnosticError',
  Warn = 'DiagnosticWarn',
  Added = 'Added',
  Changed = 'Changed',
  Removed = 'Removed',
  AddedLine = 'DiffAdd',
  RemovedLine = 'DiffDelete',
}

function M.define_highlights()
  for name, link in pairs(links) do
    api.nvim_set_hl(0, 'Gatepost' .. name, { link = link, default = true })
  end
end

---Returns the cells that floats may cover, borders included: all above the status line.
---@return integer width, integer height
function M.screen()
  return vim.o.columns, vim.o.lines - vim.o.cmdheight - (vim.o.laststatus > 0 and 1 or 0)
end

---Returns the width inside the borders of a float that is meant for reading.
---@return integer
function M.reading_width()
  return vim.o.columns > 130 and 110 or vim.o.columns - 2
end

---Makes a buffer that lasts as long as it is shown.
---@return integer
function M.buffer()
  local buf = api.nvim_create_buf(false, true)
  vim.bo[buf].bufhidden, vim.bo[buf].undolevels = 'wipe', -1
  return buf
end

---@param buf integer
---@param lines string[]
function M.set_lines(buf, lines)
  vim.bo[buf].modifiable = true
  api.nvim_buf_set_lines(buf, 0, -1, false, lines)
  vim.bo[buf].modifiable = false
end

---@param buf integer
---@param rows gatepost.Row[]
function M.fill(buf, rows)
  local lines = {}
  for i, row in ipairs(rows) do
    lines[i] = ''
    for _, piece in ipairs(row) do
      lines[i] = lines[i] .. piece[1]
    end
  end
  M.set_lines(buf, lines)
  api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  for i, row in ipairs(rows) do
    local col = 0
    for _, piece in ipairs(row) do
      if piece[2] then
        api.nvim_buf_set_extmark(buf, namespace, i - 1, col, { end_col = col + #piece[1], hl_group = piece[2] })
      end
      col = col + #piece[1]
    end
  end
end

---@param hints string[][] pairs of a key and what it does
---@param width integer
---@return gatepost.Row
local function footer(hints, width)
  local row, used = { { ' ', 'FloatBorder' } }, 1
  for _, hint in ipairs(hints) do
    used = used + text.width(hint[1] .. hint[2]) + 3
    if used <= width then
      vim.list_extend(row, { { hint[1], 'GatepostKey' }, { ' ' .. hint[2] .. '  ', 'GatepostDim' } })
    end
  end
  return row
end

---@class gatepost.Frame
---@field title string
---@field hints string[][] keys for the footer, the most needed first
---@field width integer
---@field height? integer as high as the text if left out
---@field row? integer at the bottom if left out

---Places a float, and returns the height that it takes, borders included.
---@param win integer
---@param frame gatepost.Frame
---@return integer
function M.place(win, frame)
  local columns, lines = M.screen()
  api.nvim_win_set_config(win, { width = frame.width })
  local height = math.max(math.min(frame.height or api.nvim_win_text_height(win, {}).all, lines - 2), 1)
  local border = config.options.border
  api.nvim_win_set_config(win, {
    relative = 'editor',
    row = frame.row or lines - height - 2,
    col = math.floor((columns - frame.width - 2) / 2),
    width = frame.width,
    height = height,
    border = (border == 'none' or border == '') and 'solid' or border, -- the title and the keys are on it
    title = { { ' ' .. text.clip(frame.title, frame.width - 2, '…') .. ' ', 'GatepostTitle' } },
    footer = footer(frame.hints, frame.width),
    footer_pos = 'right',
  })
  return height + 2
end

---Opens a float in which nothing is folded, concealed or off to the side. Place it next.
---@param buf integer
---@param enter boolean
---@return integer
function M.open(buf, enter)
  local win = api.nvim_open_win(buf, enter, {
    relative = 'editor',
    row = 0,
    col = 0,
    width = 1,
    height = 1,
    style = 'minimal',
    zindex = 150, -- above other plugins' floats, below messages
    focusable = enter,
    noautocmd = not enter,
  })
  M.set_options(win, {
    wrap = true,
    smoothscroll = true,
    foldenable = false,
    conceallevel = 0,
    scrolloff = 0,
    winblend = 0,
    winhighlight = 'NormalFloat:Normal',
    winfixbuf = true,
    scrollbind = false,
    cursorbind = false,
  })
  return win
end

---@param win integer
---@param options table<string, any>
function M.set_options(win, options)
  for name, value in pairs(options) do
    api.nvim_set_option_value(name, value, { win = win, scope = 'local' })
  end
end

---@param win? integer
function M.close(win)
  if win and api.nvim_win_is_valid(win) then
    api.nvim_win_close(win, true)
  end
end

---Closes the current window if it is a list or another of the plugin's dialogs.
function M.close_dialog()
  if vim.bo.filetype == 'gatepost' then
    M.close(api.nvim_get_current_win())
  end
end

---Opens and enters a float of the plugin's own text. Leaving it closes it.
---@param events { closed: fun(), resized: fun() }
---@return integer win, integer buf
function M.dialog(events)
  local buf = M.buffer()
  local win = M.open(buf, true)
  vim.cmd.stopinsert() -- in case an autocommand of the window before has asked for it
  vim.bo[buf].filetype = 'gatepost'
  local resized = api.nvim_create_autocmd('VimResized', {
    callback = function()
      events.resized()
    end,
  })
  api.nvim_create_autocmd('WinLeave', {
    buffer = buf,
    callback = vim.schedule_wrap(function()
      if api.nvim_get_current_win() ~= win and vim.fn.getcmdwintype() == '' then
        M.close(win)
      end
    end),
  })
  api.nvim_create_autocmd('BufWipeout', {
    buffer = buf,
    callback = function()
      api.nvim_del_autocmd(resized)
      events.closed()
    end,
  })
  return win, buf
end

---@param buf integer
---@param keys string[]
---@param action function
function M.map(buf, keys, action)
  for _, key in ipairs(keys) do
    vim.keymap.set('n', key, action, { buffer = buf, nowait = true })
  end
end

---Does what a key of Normal mode does without a mapping.
---@param key string
function M.usual(key)
  pcall(vim.cmd.normal, { vim.v.count1 .. vim.keycode(key), bang = true })
end

return M
