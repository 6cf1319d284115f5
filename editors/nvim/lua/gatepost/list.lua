-- A float that lists the server's items, and keeps up with them.
local float = require('gatepost.float')
local text = require('gatepost.text')

local M = {}

local decisions = { allow = 'GatepostAllow', ask = 'GatepostWarn', deny = 'GatepostDeny' }

---@class gatepost.Action
---@field name string
---@field run fun(item: gatepost.Item)

---@class gatepost.List
---@field title string
---@field empty? string what to say when there are no items
---@field fetch fun(done: fun(items: gatepost.Item[]))
---@field pick? gatepost.Action on Enter; without it, Enter opens the file that defines an item
---@field remove? gatepost.Action on x

---@type function? brings the open list up to date
local refresh

---@param items gatepost.Item[]
---@param width integer
---@return gatepost.Row[] rows, table<integer, gatepost.Item> by_line
local function layout(items, width)
  local rows, by_line, column, group = {}, {}, 0, nil
  for _, item in ipairs(items) do
    local label = text.width(item.label)
    column = label <= width / 2 and math.max(column, label) or column
  end
  for _, item in ipairs(items) do
    if item.group and item.group ~= group then
      group = item.group
      rows[#rows + 1] = { { ' ' .. group, 'GatepostTitle' } }
    end
    rows[#rows + 1] = {
      { item.on and ' ● ' or '   ', 'GatepostAllow' },
      { item.label, decisions[item.decision] },
      { (' '):rep(math.max(column - text.width(item.label), 0) + 2) },
      { item.detail or '', 'GatepostDim' },
    }
    by_line[#rows] = item
  end
  return rows, by_line
end

---@param item gatepost.Item
local function visit(item)
  if item.uri then
    local buf = vim.uri_to_bufnr(item.uri)
    vim.bo[buf].buflisted = true
    vim.cmd({ cmd = vim.bo.buftype == '' and 'buffer' or 'sbuffer', count = buf, mods = { hide = true } })
    vim.fn.cursor(item.line or 1, 1)
  end
end

---@param list gatepost.List
---@param items gatepost.Item[]
local function show(list, items)
  local win, buf, by_line
  local pick = list.pick or { name = 'open', run = visit }
  local function draw()
    local width = float.reading_width()
    local rows
    rows, by_line = layout(items, width)
    local hints = { { 'q', 'close' } }
    hints[2] = (list.pick or vim.iter(items):any(function(item)
      return item.uri ~= nil
    end)) and { 'Enter', pick.name } or nil
    hints[#hints + 1] = list.remove and #items > 0 and { 'x', list.remove.name } or nil
    float.fill(buf, #rows > 0 and rows or { { { ' ' .. (list.empty or 'Nothing.'), 'GatepostDim' } } })
    float.place(win, { title = list.title, hints = hints, width = width })
  end
  win, buf = float.dialog({
    resized = draw,
    closed = function()
      refresh = nil
    end,
  })
  float.set_options(win, { cursorline = true, linebreak = true, breakindent = true, breakindentopt = 'shift:5' })
  draw()
  vim.api.nvim_win_set_cursor(win, { (by_line[1] or not by_line[2]) and 1 or 2, 0 })
  refresh = function()
    list.fetch(function(fresh)
      if vim.api.nvim_win_is_valid(win) and not vim.deep_equal(fresh, items) then
        items = fresh
        draw()
      end
    end)
  end
  for key, action in pairs({ ['<CR>'] = pick, x = list.remove }) do
    float.map(buf, { key }, function()
      local item = by_line[vim.fn.line('.')]
      if item and (item.uri or action.run ~= visit) then
        float.close(win)
        action.run(item)
      end
    end)
  end
  float.map(buf, { 'q', '<Esc>' }, function()
    float.close(win)
  end)
end

---@param list gatepost.List
function M.open(list)
  list.fetch(function(items)
    if vim.bo.filetype == 'gatepost' then
      float.close(vim.api.nvim_get_current_win())
    end
    show(list, items)
  end)
end

function M.refresh()
  if refresh then
    refresh()
  end
end

return M
