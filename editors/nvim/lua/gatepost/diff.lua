-- Shows an edit inline, in a window above the prompt. The file's buffer is only decorated, never changed.
local float = require('gatepost.float')
local pages = require('gatepost.pages')
local text = require('gatepost.text')

local M = {}

local api = vim.api
local namespace = api.nvim_create_namespace('gatepost.diff')
local CONTEXT = 3 -- lines above a change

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
---@return integer[]? starts the line of each change
local function decorate(buf, diff, frame, gutter)
  local blocks, starts = {}, {}
  for i, hunk in ipairs(diff.hunks) do
    blocks[i] = #hunk.added < frame.height and virtual_lines(hunk.added, gutter, frame.width, vim.bo[buf].tabstop)
    if not blocks[i] or #blocks[i] > frame.height - 2 then
      return nil
    end
  end
  for i, hunk in ipairs(diff.hunks) do
    local below = hunk.line + hunk.removed - 1
    mark(buf, hunk.line, hunk.removed, 'Removed')
    api.nvim_buf_set_extmark(buf, namespace, math.max(below, 0), 0, {
      virt_lines = blocks[i],
      virt_lines_above = below < 0,
      virt_lines_leftcol = true,
    })
    starts[i] = hunk.line + 1
  end
  return starts
end

---Builds a copy of the file with the added lines in it.
---@param diff gatepost.Diff
---@param before string[]
---@return integer buf, integer[] starts
local function copy(diff, before)
  local buf, lines, numbers, starts, taken = float.buffer(), {}, {}, {}, 0
  local function take(last)
    for number = taken + 1, math.min(last, #before) do
      lines[#lines + 1], numbers[#numbers + 1], taken = before[number], tostring(number), number
    end
  end
  for i, hunk in ipairs(diff.hunks) do
    take(hunk.line)
    starts[i] = #lines + 1
    take(hunk.line + hunk.removed)
    for _, line in ipairs(hunk.added) do
      lines[#lines + 1], numbers[#numbers + 1] = line, ''
    end
  end
  take(#before)
  float.set_lines(buf, lines)
  for i, hunk in ipairs(diff.hunks) do
    mark(buf, starts[i] - 1, hunk.removed, 'Removed')
    mark(buf, starts[i] - 1 + hunk.removed, #hunk.added, 'Added')
  end
  vim.b[buf].gatepost_numbers = numbers
  -- Colours only: a filetype would start plugins.
  local known, syntax = pcall(vim.filetype.match, { filename = vim.fs.basename(diff.path), buf = buf })
  vim.bo[buf].syntax, vim.bo[buf].tabstop = known and syntax or '', 4
  return buf, starts
end

---@class gatepost.Pane
---@field private files gatepost.Diff[]
---@field private frame gatepost.Frame
---@field private file integer
---@field private change integer
---@field private starts integer[]
---@field private win? integer
---@field private buf? integer
local Pane = {}
Pane.__index = Pane

function Pane:close()
  if self.buf and api.nvim_buf_is_valid(self.buf) then
    api.nvim_buf_clear_namespace(self.buf, namespace, 0, -1)
  end
  float.close(self.win)
  self.win, self.buf = nil, nil
end

---@package
---@param file integer
function Pane:load(file)
  self:close()
  local diff = self.files[file]
  local before = text.lines(diff.before)
  local digits = math.max(#tostring(#before), 3)
  local buf, column = open_buffer(diff, before), ''
  local starts = buf and decorate(buf, diff, self.frame, digits + 3)
  if not (buf and starts) then
    buf, starts = copy(diff, before)
    column = "%s%=%{v:virtnum ? '' : get(b:gatepost_numbers, v:lnum - 1, '')} "
  end
  self.file, self.buf, self.starts, self.win = file, buf, starts, float.open(buf, false)
  float.set_options(self.win, {
    number = true,
    numberwidth = digits + 1,
    signcolumn = 'yes:1',
    statuscolumn = column,
  })
end

---@package
---@param change integer
function Pane:reveal(change)
  self.change = change
  self.frame.title = (#self.files > 1 and ('file %d of %d  ·  '):format(self.file, #self.files) or '')
    .. (#self.starts > 1 and ('change %d of %d  ·  '):format(change, #self.starts) or '')
    .. pages.diff_title(self.files[self.file])
  float.place(self.win, self.frame)
  api.nvim_win_call(self.win, function()
    local top = math.max(self.starts[change] - math.min(CONTEXT, math.floor(self.frame.height / 4)), 1)
    vim.fn.winrestview({ lnum = top, col = 0, topline = top, topfill = 0 })
    if top == 1 then
      vim.fn.winrestview({ topfill = api.nvim_win_text_height(0, { start_row = 0, end_row = 0 }).fill })
    end
  end)
end

---Moves to the next or previous change, through all files and round again.
---@param by 1|-1
function Pane:step(by)
  local change = self.change + by
  if not self.starts[change] then
    self:load((self.file + by - 1) % #self.files + 1)
    change = by > 0 and 1 or #self.starts
  end
  self:reveal(change)
end

---@param keys string a scrolling command of Normal mode
function Pane:scroll(keys)
  api.nvim_win_call(self.win, function()
    vim.cmd.normal({ vim.keycode(keys), bang = true })
  end)
end

---Returns the diffs that have lines to show.
---@param preview? gatepost.Preview
---@return gatepost.Diff[]
function M.files(preview)
  return vim.tbl_filter(function(diff)
    return #diff.hunks > 0
  end, preview and preview.files or {})
end

---Shows the first change at the top of the screen.
---@param files gatepost.Diff[] at least one
---@param width integer
---@param height integer
---@return gatepost.Pane
function M.open(files, width, height)
  local hints = { { 'j k', 'scroll' } }
  if #files > 1 or #files[1].hunks > 1 then
    hints[2] = { '] [', 'next, previous change' }
  end
  local frame = { title = '', hints = hints, row = 0, width = width, height = height }
  local pane = setmetatable({ files = files, frame = frame }, Pane)
  pane:load(1)
  pane:reveal(1)
  return pane
end

return M
