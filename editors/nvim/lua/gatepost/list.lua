-- A float that lists the server's items, and keeps up with them.
local float = require('gatepost.float')
local text = require('gatepost.text')

local M = {}

local decisions = { allow = 'GatepostAllow', ask = 'GatepostWarn', deny = 'GatepostDeny' }

---@class gatepost.Action
---@field name string
---@field run fun(item: gatepost.Item)
---@field stays? boolean the list stays open

---@class gatepost.List
---@field title string
---@field empty? string what to say when there are no items
---@field fetch fun(done: fun(items: gatepost.Item[]))
---@field pick? gatepost.Action on Enter; without it, Enter opens the file that defines an item
---@field keys? [string, gatepost.Action][] further keys, the most needed first
---@field start? fun(item: gatepost.Item): boolean picks the item that the cursor starts on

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

---Opens the file that defines an item.
---@param item gatepost.Item
function M.visit(item)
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
  local pick = list.pick or { name = 'open', run = M.visit }
  local function draw()
    local width = float.reading_width()
    local rows
    rows, by_line = layout(items, width)
    local hints = { { 'q', 'close' } }
    hints[2] = (list.pick or vim.iter(items):any(function(item)
      return item.uri ~= nil
    end)) and { 'Enter', pick.name } or nil
    for _, binding in ipairs(#items > 0 and list.keys or {}) do
      hints[#hints + 1] = { binding[1], binding[2].name }
    end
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
  local function go_to(wanted)
    for line = 1, vim.api.nvim_buf_line_count(buf) do
      if by_line[line] and wanted(by_line[line]) then
        return vim.api.nvim_win_set_cursor(win, { line, 0 })
      end
    end
  end
  vim.api.nvim_win_set_cursor(win, { (by_line[1] or not by_line[2]) and 1 or 2, 0 })
  if list.start then
    go_to(list.start)
  end
  refresh = function()
    list.fetch(function(fresh)
      if vim.api.nvim_win_is_valid(win) and not vim.deep_equal(fresh, items) then
        -- The cursor follows its item, so that a key acts on the one that the user chose.
        local chosen = by_line[vim.api.nvim_win_get_cursor(win)[1]] or {}
        items = fresh
        draw()
        go_to(function(item)
          return item.label == chosen.label and item.id == chosen.id and vim.deep_equal(item.selector, chosen.selector)
        end)
      end
    end)
  end
  for _, binding in ipairs({ { '<CR>', pick }, unpack(list.keys or {}) }) do
    local key, action = binding[1], binding[2]
    float.map(buf, { key }, function()
      local item = by_line[vim.fn.line('.')]
      if item and (item.uri or action.run ~= M.visit) then
        if not action.stays then
          float.close(win)
        end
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
    float.close_dialog()
    show(list, items)
  end)
end

function M.refresh()
  if refresh then
    refresh()
  end
end

return M
