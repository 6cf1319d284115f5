-- Shows an edit inline, in a window above the prompt. The file's buffer is only decorated, never changed.
local float = require('gatepost.float')
local pages = require('gatepost.pages')
local text = require('gatepost.text')

local M = {}

local api = vim.api
local namespace = api.nvim_create_namespace('gatepost.diff')
local CONTEXT = 3 -- unchanged lines that stay unfolded on each side of a change
local POINTER = 2 ^ 30 -- the id of the extmark at the present change

---The command that each key scrolls by.
local scrolling = {
  j = '<C-e>',
  k = '<C-y>',
  ['<Down>'] = '<C-e>',
  ['<Up>'] = '<C-y>',
  ['<C-e>'] = '<C-e>',
  ['<C-y>'] = '<C-y>',
  ['<C-d>'] = '<C-d>',
  ['<C-u>'] = '<C-u>',
  ['<ScrollWheelDown>'] = '3<C-e>',
  ['<ScrollWheelUp>'] = '3<C-y>',
}

---@param buf integer
---@param row integer counts from 0
---@param count integer
---@param kind 'Added'|'Removed'
local function mark(buf, row, count, kind)
  if count > 0 then
    api.nvim_buf_set_extmark(buf, namespace, row, 0, {
      end_row = row + count - 1,
      line_hl_group = 'Gatepost' .. kind .. 'Line',
      sign_text = kind == 'Added' and '+' or '-',
      sign_hl_group = 'Gatepost' .. kind,
      priority = 10000,
    })
  end
end

---Returns the hunks to draw. One that the user has left out changes nothing, and only has a note.
---@param diff gatepost.Diff
---@return gatepost.Hunk[]
local function drawn_hunks(diff)
  local hunks = {}
  for i, hunk in ipairs(diff.hunks) do
    local note = ('  left out: +%d −%d'):format(#hunk.added, hunk.removed)
    hunks[i] = diff.dropped and diff.dropped[i] and { line = hunk.line, removed = 0, added = {}, note = note } or hunk
  end
  return hunks
end

---@param buf integer
---@param row integer counts from 0
---@param hunk gatepost.Hunk
local function annotate(buf, row, hunk)
  if hunk.note then
    row = math.min(row, api.nvim_buf_line_count(buf) - 1)
    api.nvim_buf_set_extmark(buf, namespace, row, 0, { virt_text = { { hunk.note, 'GatepostWarn' } } })
  end
end

---Finds the file's buffer, if it holds the text that the hunks refer to. A file is never
---loaded for this: that would run modelines and language servers at an agent's choice.
---@param diff gatepost.Diff
---@param before string[]
---@return integer?
local function open_buffer(diff, before)
  local path = vim.uv.fs_realpath(vim.uri_to_fname(diff.uri))
  for _, buf in ipairs(api.nvim_list_bufs()) do
    if path and api.nvim_buf_is_loaded(buf) and vim.uv.fs_realpath(api.nvim_buf_get_name(buf)) == path then
      return vim.deep_equal(api.nvim_buf_get_lines(buf, 0, -1, false), before) and buf or nil
    end
  end
end

---Draws added lines, wrapped, since virtual lines would run off the window's edge.
---@param added string[]
---@param gutter integer
---@param width integer
---@param tabstop integer
---@return gatepost.Row[]
local function virtual_lines(added, gutter, width, tabstop)
  local rows = {}
  for _, line in ipairs(added) do
    for i, part in ipairs(text.wrap(line, width - gutter, { tabstop = tabstop })) do
      rows[#rows + 1] = {
        { (i == 1 and '+' or ' ') .. (' '):rep(gutter - 1), 'GatepostAdded' },
        { part .. (' '):rep(width - gutter - text.width(part)), 'GatepostAddedLine' },
      }
    end
  end
  return rows
end

---Decorates the file's own buffer. It declines if a hunk is higher than the
---window, because Neovim cannot scroll through that many virtual lines.
---@param buf integer
---@param diff gatepost.Diff
---@param frame gatepost.Frame
---@param gutter integer
---@return gatepost.Span[]?
local function decorate(buf, diff, frame, gutter)
  local hunks, blocks, spans = drawn_hunks(diff), {}, {}
  for i, hunk in ipairs(hunks) do
    blocks[i] = #hunk.added < frame.height and virtual_lines(hunk.added, gutter, frame.width, vim.bo[buf].tabstop)
    if not blocks[i] or #blocks[i] > frame.height - 2 then
      return nil
    end
  end
  for i, hunk in ipairs(hunks) do
    local below = hunk.line + hunk.removed - 1
    mark(buf, hunk.line, hunk.removed, 'Removed')
    annotate(buf, hunk.line, hunk)
    api.nvim_buf_set_extmark(buf, namespace, math.max(below, 0), 0, {
      virt_lines = blocks[i],
      virt_lines_above = below < 0,
      virt_lines_leftcol = true,
    })
    spans[i] = { first = hunk.line + 1, last = hunk.line + hunk.removed }
  end
  return spans
end

---Builds a copy of the file with the added lines in it.
---@param diff gatepost.Diff
---@param before string[]
---@return integer buf, gatepost.Span[] spans
local function copy(diff, before)
  local hunks, buf, lines, numbers, spans, taken = drawn_hunks(diff), float.buffer(), {}, {}, {}, 0
  local function take(last)
    for number = taken + 1, math.min(last, #before) do
      lines[#lines + 1], numbers[#numbers + 1], taken = before[number], tostring(number), number
    end
  end
  for i, hunk in ipairs(hunks) do
    take(hunk.line)
    spans[i] = { first = #lines + 1, last = #lines + hunk.removed + #hunk.added }
    take(hunk.line + hunk.removed)
    for _, line in ipairs(hunk.added) do
      lines[#lines + 1], numbers[#numbers + 1] = line, ''
    end
  end
  take(#before)
  float.set_lines(buf, lines)
  for i, hunk in ipairs(hunks) do
    local row = spans[i].first - 1
    mark(buf, row, hunk.removed, 'Removed')
    mark(buf, row + hunk.removed, #hunk.added, 'Added')
    annotate(buf, row, hunk)
  end
  vim.b[buf].gatepost_numbers = numbers
  vim.bo[buf].syntax, vim.bo[buf].tabstop = text.syntax(diff.path, buf), 4
  return buf, spans
end

---Folds the lines that are far from every change.
---@param win integer
---@param spans gatepost.Span[]
local function fold_unchanged(win, spans)
  float.set_options(win, {
    foldmethod = 'manual',
    foldenable = true,
    foldlevel = 0,
    foldminlines = 1,
    foldtext = "'⋯ ' . (v:foldend - v:foldstart + 1) . ' unchanged lines'",
    fillchars = 'fold: ,eob: ',
  })
  api.nvim_win_call(win, function()
    local function fold(first, last)
      if last > first then
        vim.cmd.fold({ range = { first, last } })
      end
    end
    vim.cmd.normal({ 'zE', bang = true }) -- the window starts with the folds of the user's own
    local from = 1
    for _, span in ipairs(spans) do
      fold(from, span.first - CONTEXT - 1)
      from = span.last + CONTEXT + 1
    end
    fold(from, vim.fn.line('$'))
  end)
end

---@class gatepost.Span the lines of a change in the pane's buffer, counted from 1
---@field first integer
---@field last integer

---@class gatepost.Place a change among some diffs, counted from 1
---@field file integer
---@field change integer

---@class gatepost.Pane
---@field package files gatepost.Diff[]
---@field package drawable integer[] the files that have lines to show
---@field package frame gatepost.Frame
---@field package label string starts the title
---@field package file integer
---@field package change integer
---@field package spans gatepost.Span[]
---@field package win? integer
---@field package buf? integer
local Pane = {}
Pane.__index = Pane

---@return gatepost.Place
function Pane:place()
  return { file = self.file, change = self.change }
end

---@return gatepost.Place place where it was
function Pane:close()
  if self.buf and api.nvim_buf_is_valid(self.buf) then
    api.nvim_buf_clear_namespace(self.buf, namespace, 0, -1)
  end
  float.close(self.win)
  self.win, self.buf = nil, nil
  return self:place()
end

---@package
---@param file integer
function Pane:load(file)
  self:close()
  local diff = self.files[file]
  local before = text.lines(diff.before)
  local digits = math.max(#tostring(#before), 3)
  local buf, column = open_buffer(diff, before), ''
  local spans = buf and decorate(buf, diff, self.frame, digits + 3)
  if not (buf and spans) then
    buf, spans = copy(diff, before)
    column = "%s%=%{v:virtnum ? '' : get(b:gatepost_numbers, v:lnum - 1, '')} "
  end
  self.file, self.buf, self.spans, self.win = file, buf, spans, float.open(buf, false)
  float.set_options(self.win, {
    number = true,
    numberwidth = digits + 1,
    signcolumn = 'yes:1',
    statuscolumn = column,
  })
  fold_unchanged(self.win, spans)
end

---@package
---@return integer the place of the present file among the drawable ones
function Pane:position()
  return vim.fn.index(self.drawable, self.file) + 1
end

---Makes a change the present one, which the title names and a sign points to.
---@package
---@param change integer
function Pane:select(change)
  self.change = change
  self.frame.title = self.label
    .. (#self.drawable > 1 and ('file %d of %d  ·  '):format(self:position(), #self.drawable) or '')
    .. (#self.spans > 1 and ('change %d of %d  ·  '):format(change, #self.spans) or '')
    .. pages.diff_title(self.files[self.file])
  float.place(self.win, self.frame)
  if #self.spans > 1 then
    local row = math.min(self.spans[change].first, api.nvim_buf_line_count(self.buf)) - 1
    local pointer = { id = POINTER, virt_text = { { '◀ ', 'GatepostKey' } }, virt_text_pos = 'right_align' }
    api.nvim_buf_set_extmark(self.buf, namespace, row, 0, pointer)
  end
end

---Selects a change and scrolls to it.
---@package
---@param change integer
function Pane:reveal(change)
  self:select(change)
  api.nvim_win_call(self.win, function()
    local top = math.max(self.spans[change].first - math.min(CONTEXT, math.floor(self.frame.height / 4)), 1)
    if api.nvim_win_text_height(0, {}).all <= self.frame.height then
      top = 1
    end
    vim.fn.winrestview({ lnum = top, col = 0, topline = top, topfill = 0 })
    if top == 1 then
      vim.fn.winrestview({ topfill = api.nvim_win_text_height(0, { start_row = 0, end_row = 0 }).fill })
    end
  end)
end

---Moves to the next or previous change, through all files and round again.
---@package
---@param by 1|-1
function Pane:step(by)
  local change = self.change + by
  if not self.spans[change] then
    self:load(self.drawable[(self:position() + by - 1) % #self.drawable + 1])
    change = by > 0 and 1 or #self.spans
  end
  self:reveal(change)
end

---Scrolls. If the present change goes out of sight, one that is in sight takes its place.
---@package
---@param keys string a scrolling command of Normal mode
function Pane:scroll(keys)
  api.nvim_win_call(self.win, function()
    vim.cmd.normal({ vim.keycode(keys), bang = true })
  end)
  local top, bottom = vim.fn.line('w0', self.win), vim.fn.line('w$', self.win)
  local function in_sight(span)
    return span.first <= bottom + 1 and math.max(span.last, span.first) >= top
  end
  for change, span in ipairs(in_sight(self.spans[self.change]) and {} or self.spans) do
    if in_sight(span) then
      return self:select(change)
    end
  end
end

---@param files gatepost.Diff[]
---@return integer[]
local function drawable(files)
  local indexes = {}
  for i, diff in ipairs(files) do
    indexes[#indexes + 1] = #diff.hunks > 0 and i or nil
  end
  return indexes
end

---Reports whether one of the diffs has lines to show.
---@param files gatepost.Diff[]
---@return boolean
function M.any(files)
  return #drawable(files) > 0
end

---Shows a change at the top of the screen: the one at `place` if there is one, or else the first.
---@param files gatepost.Diff[] for which any() holds
---@param opts { width: integer, height: integer, label?: string, place?: gatepost.Place, hint?: string[] }
---@return gatepost.Pane
function M.open(files, opts)
  local pane = setmetatable({ files = files, drawable = drawable(files), label = opts.label or '' }, Pane)
  local hints = { { 'j k', 'scroll' } }
  if #pane.drawable > 1 or #files[pane.drawable[1]].hunks > 1 then
    vim.list_extend(hints, { { '] [', 'next, previous change' }, opts.hint })
  end
  pane.frame = { title = '', hints = hints, row = 0, width = opts.width, height = math.max(opts.height, 1) }
  local place = opts.place
  if not (place and files[place.file] and files[place.file].hunks[place.change]) then
    place = { file = pane.drawable[1], change = 1 }
  end
  pane:load(place.file)
  pane:reveal(place.change)
  return pane
end

---Makes the keys of a dialog move through its pane. Without one, they scroll the dialog.
---@param buf integer
---@param current fun(): gatepost.Pane?
function M.map_keys(buf, current)
  for key, scroll in pairs(scrolling) do
    float.map(buf, { key }, function()
      local pane = current()
      if pane then
        pane:scroll(scroll)
      else
        float.usual(scroll) -- no cursor to walk down first
      end
    end)
  end
  for key, by in pairs({ [']'] = 1, ['['] = -1 }) do
    float.map(buf, { key }, function()
      local pane = current()
      if pane then
        pane:step(by)
      end
    end)
  end
end

return M
